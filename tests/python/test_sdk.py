"""The Python SDK's own logic, run natively in a new project that has `tour.py`."""

import sqlite3
import tempfile
import unittest
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Optional

from wasmbay import Arg, Error, InvalidArguments, NeedsInput, Plugin, Structured, ask, http, parse, store
from wasmbay._wasi import archive
from wasmbay.testing import Host

import tour
from plugin import plugin

ORDER = {"items": [{"name": "tea", "parts": [{"name": "leaf"}]}], "to": {"city": "Oslo"}}


def run(function, **host):
    own = Plugin()
    own.tool(name="it")(function)
    return Host(own, **host).call("it")


class Schemas(unittest.TestCase):
    def test_come_from_types_defaults_and_docstrings(self):
        order = plugin.tools["order"]
        schema, arguments = order.arguments_schema, order.arguments_schema["properties"]
        self.assertEqual(order.description, "Places an order.")
        self.assertEqual((schema["required"], schema["additionalProperties"]), (["items", "to"], False))
        self.assertEqual(arguments["items"]["description"], "What to order, in any number.")
        self.assertEqual(arguments["to"]["required"], ["city"])
        self.assertEqual(arguments["speed"], {"type": "string", "enum": ["slow", "fast"], "default": "slow"})
        self.assertEqual(arguments["copies"], {"type": "integer", "minimum": 1, "maximum": 9, "default": 1})
        self.assertEqual(arguments["from"]["description"], "Who pays.")
        self.assertEqual(schema["$defs"]["Item"]["properties"]["parts"]["items"]["$ref"], "#/$defs/Item")
        self.assertEqual(order.output_schema["required"], ["items", "due", "summary"])
        self.assertIsNone(plugin.tools["blocks"].output_schema)

    def test_mistakes_name_the_parameter(self):
        def untyped(a): ...
        def unmappable(a: complex): ...
        def variadic(*a: int): ...
        def unbounded(a: Annotated[str, Arg(max=3)]): ...

        for function in (untyped, unmappable, variadic, unbounded):
            own = Plugin()
            own.tool(function)
            with self.assertRaisesRegex(TypeError, f"a.*` of `{function.__name__}`"):
                _ = own.tools[function.__name__].arguments_schema


class Values(unittest.TestCase):
    def test_arrive_typed(self):
        receipt = Host(plugin).call("order", **ORDER, due="2024-02-29", copies=3.0).structured
        self.assertEqual(receipt.items[0].parts, [tour.Item("leaf")])
        self.assertEqual((receipt.due, receipt.summary), (date(2024, 2, 29), "3 slow SMALL from us to Oslo"))

    def test_a_misfit_is_named(self):
        for change, place in [({"due": "soon"}, "due"), ({"copies": True}, "copies"), ({"to": {}}, "to.city")]:
            with self.assertRaisesRegex(InvalidArguments, f"`{place}`"):
                Host(plugin).call("order", **ORDER | change)

    def test_a_union_takes_the_member_that_loses_least(self):
        @dataclass
        class Short:
            a: int

        @dataclass
        class Long:
            a: int
            b: int

        self.assertEqual(parse(Short | Long, {"a": 1, "b": 2}), Long(1, 2))
        self.assertEqual(parse(float | int, 2**60 + 1), 2**60 + 1)
        self.assertEqual(parse(Optional[dict[int, tuple[str, bytes]]], {"1": ["a", "Yg=="]}), {1: ("a", b"b")})  # noqa: UP045

    def test_keys_may_be_dates(self):
        self.assertEqual(run(lambda: [{date(2024, 2, 29): {1: b"b"}}]).text, '[{"2024-02-29":{"1":"Yg=="}}]')

    def test_a_structured_result_may_have_its_own_text(self):
        def tool() -> Structured[tour.Address]:
            return Structured({"city": "Oslo"}, "In Oslo")

        self.assertEqual((run(tool).text, run(tool).structured), ("In Oslo", {"city": "Oslo"}))


class Packing(unittest.TestCase):
    def test_takes_what_a_package_imports_by_a_call(self):
        with tempfile.TemporaryDirectory() as folder:
            sources = {"own": "import direct", "direct": "late = import_module('late')", "late": "", "linter": ""}
            for name, source in sources.items():
                Path(folder, f"{name}.py").write_text(source)
            packed = archive._reachable(Path(folder), {"own.py": Path(folder, "own.py")})
        self.assertEqual(packed.keys(), {"direct.py", "late.py"})


class Asks(unittest.TestCase):
    def test_a_missing_or_unusable_answer_is_asked_for(self):
        for answers in ({}, {"choice": {"action": "accept", "content": {"size": "huge"}}}):
            with self.assertRaisesRegex(NeedsInput, "choice"):
                Host(plugin, answers=answers).call("interview")

    def test_several_go_in_one_round(self):
        def tool():
            return ask.together(lambda: ask.model("a", "Hi", 9), lambda: ask.roots("b"))

        with self.assertRaises(NeedsInput) as stop:
            run(tool)
        self.assertEqual(stop.exception.args, ("a", "b"))
        answers = {"a": {"content": {"type": "text", "text": "Ho"}}, "b": {"roots": [{"uri": "file:///"}]}}
        self.assertEqual(run(tool, answers=answers).text, '["Ho",[{"uri":"file:///","name":null}]]')


class Capabilities(unittest.TestCase):
    def test_a_redirect_to_another_origin_drops_headers_and_the_body(self):
        seen = []

        def server(request):
            seen.append(request)
            return (302, "", {"Location": "//bücher.example/é b"}) if len(seen) == 1 else (200, "there")

        self.assertEqual(Host(plugin, http=server).call("post", url="https://a.example").text, "there")
        self.assertEqual((seen[0].headers, seen[0].body), ({"x-key": "k"}, b"x"))
        self.assertEqual((seen[1].method, seen[1].headers, seen[1].body), ("GET", {}, b""))
        self.assertEqual(seen[1].url, "https://xn--bcher-kva.example/%C3%A9%20b")

    def test_query_values_are_spelt_as_in_json(self):
        def tool():
            return http.get("https://a.example", params={"a": True, "b": [1, tour.Size.SMALL], "c": None}).url

        url = run(tool, http=lambda _: (200, "")).text
        self.assertEqual(url, f"https://a.example/?a=true&b=1&b={tour.Size.SMALL.value}")

    def test_a_body_that_is_not_text_names_its_server(self):
        def text(charset):
            return http.Response("https://a.example/", 200, {"content-type": f"text/plain{charset}"}, b"\xe9").text

        self.assertEqual(text("; charset=latin-1"), "é")
        for charset in ["", "; charset=unknown"]:
            with self.assertRaisesRegex(Error, "a.example did not answer with .* text"):
                text(charset)

    def test_redirects_end(self):
        with self.assertRaisesRegex(Error, "10 redirects"):
            Host(plugin, http=lambda _: (307, "", {"location": "/"})).call("post", url="https://a.example")

    def test_odd_urls_are_refused(self):
        for url in ("a.example", "file:///a", "https://user:password@a.example"):
            with self.assertRaises(InvalidArguments):
                Host(plugin).call("post", url=url)
        self.assertRaises(InvalidArguments, http.segment, "..")

    def test_settings_store_and_sql_have_stand_ins(self):
        host = Host(plugin, settings={"step": "2"}, databases={"db": sqlite3.connect(":memory:")})
        host.call("count")
        self.assertEqual(host.call("count").text, '[4,true,["n:1",4]]')
        self.assertIn('"b":0.5', host.call("select").text)
        with self.assertRaisesRegex(Error, "wasmbay.toml.*`step`"):
            Host(plugin, settings={"step": "two"}).call("count")
        self.assertRaisesRegex(Error, "only during a call", store.get, "a")
