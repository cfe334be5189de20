use std::fs;

use ndarray::array;
use pellicle_raster::{Raster, check_output, read, real_path, stage, write};

use crate::{assert_refused, scratch};

#[test]
fn mistakes_in_the_name_are_found_early() {
    let (folder, path) = scratch("a.TIFF");
    check_output(&path).unwrap();
    check_output("bare-name.npy").unwrap();
    assert_refused(check_output(path.with_extension("jpg")), "use .npy");
    assert_refused(check_output(path.join("b.npy")), "does not exist");
    assert_refused(check_output(folder.path()), "folder");
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let (folder, path) = scratch("a.png");
    fs::write(&path, "old").unwrap();
    write(&path, &Raster::new(array![[0.5]])).unwrap_err();
    drop(stage(&path, &Raster::new(array![[1]]), &Default::default()).unwrap());
    assert_eq!(fs::read(path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_behave_as_in_a_plain_write() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, link) = scratch("link.npy");
    let (target, plain) = (folder.path().join("target.npy"), folder.path().join("plain"));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    symlink("target.npy", &link).unwrap();
    fs::write(&plain, "").unwrap();

    assert_eq!(real_path(&link), real_path(&target));
    write(&link, &Raster::new(array![[1]])).unwrap();
    assert_eq!(mode(&target), mode(&plain));

    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    write(&link, &Raster::new(array![[2]])).unwrap();
    assert_eq!(mode(&target), 0o640);
    assert_eq!(read(&target).unwrap(), Raster::new(array![[2]]));
    assert!(link.is_symlink());
}
