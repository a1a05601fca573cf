//! What a hostile plugin does costs only its own call, or its own load.

mod calls;
mod loading;
mod schemas;
mod text;
