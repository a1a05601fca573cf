"""The world `one-tool`, for componentize-py."""


class WitWorld:
    def echo(self, text: str) -> str:
        return f"Echo: {text}"
