//! Links libwarpglass: the one in WARPGLASS_LIB_DIR, or else that of the `warpglass` on the PATH.

use std::{env, path::PathBuf};

fn beside_executable() -> Option<PathBuf> {
    let executable = env::split_paths(&env::var_os("PATH")?)
        .find_map(|folder| folder.join("warpglass").canonicalize().ok())?;
    Some(executable.parent()?.parent()?.join("lib/warpglass"))
}

fn main() {
    let folder = env::var_os("WARPGLASS_LIB_DIR")
        .map(PathBuf::from)
        .or_else(beside_executable)
        .and_then(|folder| folder.canonicalize().ok())
        .filter(|folder| folder.join("libwarpglass.so").is_file())
        .expect("set WARPGLASS_LIB_DIR to the folder that holds libwarpglass.so");
    println!("cargo:rerun-if-env-changed=WARPGLASS_LIB_DIR");
    println!("cargo:rustc-link-search=native={}", folder.display());
    println!("cargo:rustc-link-arg=-Wl,-rpath,{}", folder.display());
}
