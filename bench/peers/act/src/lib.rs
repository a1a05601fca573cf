use act_sdk::prelude::*;

#[act_component]
mod component {
    use super::*;

    #[act_tool(description = "Repeats the text.", read_only)]
    fn echo(text: String) -> ActResult<String> {
        Ok(format!("Echo: {text}"))
    }
}
