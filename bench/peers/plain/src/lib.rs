#[cfg(not(feature = "ten-tools"))]
wit_bindgen::generate!("one-tool");
#[cfg(feature = "ten-tools")]
wit_bindgen::generate!("ten-tools");

struct Tools;
export!(Tools);

macro_rules! echoes {
    ($($name:ident)*) => {$(
        fn $name(text: String) -> String {
            format!("Echo: {text}")
        }
    )*};
}

impl Guest for Tools {
    echoes!(echo);
    #[cfg(feature = "ten-tools")]
    echoes!(echo_b echo_c echo_d echo_e echo_f echo_g echo_h echo_i);

    #[cfg(feature = "ten-tools")]
    fn echo_spin(text: String) -> String {
        while std::hint::black_box(true) {}
        text
    }
}
