use std::fs;

use ndarray::array;
use pellicle_raster::{
    Dtype, Header, Raster, Sink, Staged, check_output, read, real_path, stage, write,
};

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

fn names(folder: &tempfile::TempDir) -> Vec<String> {
    let entries = fs::read_dir(folder.path()).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn several_outputs_are_committed_together_or_not_at_all() {
    let (folder, _) = scratch("a.f32");
    let path = |name: &str| folder.path().join(name);
    let staged = || {
        let new = Raster::new(array![[2_f32, 3.0]]);
        let mut all = ["a.f32", "new.tif", "z.npy"]
            .map(|name| stage(&path(name), &new, &Default::default()).unwrap());
        all[0].also_remove(&path("skipped.f32"));
        Vec::from(all)
    };
    for name in ["a.f32", "skipped.f32"] {
        write(path(name), &Raster::new(array![[1_f32]])).unwrap();
    }
    let contents = |names: &[String]| -> Vec<_> {
        names.iter().map(|name| fs::read(path(name)).unwrap()).collect()
    };
    let old_names = names(&folder);
    let old_contents = contents(&old_names);

    let outputs = staged();
    fs::create_dir(path("z.npy")).unwrap();
    assert_refused(Staged::commit_all(outputs), "z.npy");
    fs::remove_dir(path("z.npy")).unwrap();
    assert_eq!(names(&folder), old_names);
    assert_eq!(contents(&old_names), old_contents);

    Staged::commit_all(staged()).unwrap();
    assert_eq!(names(&folder), ["a.f32", "a.f32.hdr", "new.tif", "z.npy"]);
    assert_eq!(read(path("a.f32")).unwrap().samples.shape(), [1, 2]);
}

#[test]
fn a_failed_commit_gives_a_draft_back() {
    let (folder, output) = scratch("a.npy");
    let (draft, other) = (folder.path().join("draft"), folder.path().join("b.npy"));
    fs::write(&output, "old").unwrap();
    let image = Raster::new(array![[1_f32]]);
    let header =
        Header { shape: &[1, 1], dtype: Dtype::F32, metadata: &image.metadata, tiled: false };
    let sink = Sink::in_draft(&output, &draft, header, &Default::default()).unwrap();
    sink.prepare().unwrap();
    let outputs = vec![sink.stage().unwrap(), stage(&other, &image, &Default::default()).unwrap()];
    fs::create_dir(&other).unwrap();
    Staged::commit_all(outputs).unwrap_err();
    assert_eq!(names(&folder), ["a.npy", "b.npy", "draft"]);
    assert_eq!(fs::read(output).unwrap(), b"old");
}

#[cfg(target_os = "linux")]
#[test]
fn a_folder_that_cannot_be_written_and_a_long_name_are_found_early() {
    assert_refused(check_output("/proc/self/a.png"), "cannot write");
    let (_folder, path) = scratch(&format!("{}.npy", "a".repeat(300)));
    assert_refused(check_output(path), "too long");
}
