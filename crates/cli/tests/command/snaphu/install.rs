use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::Sandbox;

#[test]
fn it_is_the_same_under_the_name_snaphu() {
    let sandbox = Sandbox::for_snaphu();
    sandbox.succeeds("snaphu ifg 64 -o expected");
    symlink(env!("CARGO_BIN_EXE_pellicle"), sandbox.path("snaphu")).unwrap();
    let odd = sandbox.path("it's $(a) `name`");
    fs::hard_link(env!("CARGO_BIN_EXE_pellicle"), &odd)
        .or_else(|_| fs::copy(env!("CARGO_BIN_EXE_pellicle"), &odd).map(drop))
        .unwrap();
    // A shell starts the copy, and waits if another test's fork still has it open for writing.
    let install =
        r#"for try in 1 2 3 4 5; do "$0" snaphu --install bin && exit; sleep 1; done; exit 1"#;
    for _ in 0..2 {
        let done = Command::new("sh")
            .args(["-c", install])
            .arg(&odd)
            .current_dir(&sandbox.folder)
            .output()
            .unwrap();
        assert!(done.status.success());
    }
    for program in ["snaphu", "bin/snaphu"] {
        let mut command = Command::new(sandbox.path(program));
        assert!(
            command
                .args(["ifg", "64", "-o", "a b"])
                .current_dir(&sandbox.folder)
                .output()
                .unwrap()
                .status
                .success()
        );
        assert_eq!(
            fs::read(sandbox.path("a b")).unwrap(),
            fs::read(sandbox.path("expected")).unwrap()
        );
    }
    assert_eq!(sandbox.path("bin").read_dir().unwrap().count(), 1);
}

#[test]
fn a_real_snaphu_is_replaced_only_on_request_and_is_kept() {
    let sandbox = Sandbox::new();
    fs::write(sandbox.path("real"), "the real one").unwrap();
    symlink("real", sandbox.path("snaphu")).unwrap();
    let run = sandbox.run("snaphu --install .");
    assert!(run.status == Some(1) && run.stderr.contains("--force"), "{}", run.stderr);
    assert!(sandbox.path("snaphu").is_symlink());
    sandbox.succeeds("snaphu --install . --force");
    for name in ["real", "snaphu.original"] {
        assert_eq!(fs::read(sandbox.path(name)).unwrap(), b"the real one");
    }
    assert!(fs::read_to_string(sandbox.path("snaphu")).unwrap().contains("Pellicle"));
}
