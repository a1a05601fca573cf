use wasmbay_sdk::{plugin, tool};

macro_rules! echoes {
    ($($name:ident)*) => {
        $(
            /// Repeats the text.
            #[tool(read_only)]
            fn $name(text: &str) -> String {
                format!("Echo: {text}")
            }
        )*
        plugin! { tools: [$($name,)* spin] }
    };
}

echoes!(echo echo_b echo_c echo_d echo_e echo_f echo_g echo_h echo_i);

/// Never returns.
#[tool(name = "echo-spin")]
fn spin(text: String) -> String {
    while std::hint::black_box(true) {}
    text
}
