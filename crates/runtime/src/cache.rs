//! Where Pellicle keeps what it could make again.

use std::path::PathBuf;

/// `PELLICLE_CACHE`, or else the folder `pellicle` in the user's cache folder. It may not exist yet.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("PELLICLE_CACHE").filter(|path| !path.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(dirs::cache_dir()?.join("pellicle")))
}
