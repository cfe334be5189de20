//! Bad input gives a one-line error and a non-zero exit status, and leaves existing files alone.

use std::fs;

use pellicle::ndarray::{Array2, Array3, array};

use crate::{Sandbox, picture};

pub fn is_refused(sandbox: &Sandbox, line: &str, status: i32, cause: &str) {
    let listing = || {
        Vec::from_iter(fs::read_dir(&sandbox.folder).unwrap().map(|entry| entry.unwrap().path()))
    };
    for output in ["out.npy", "out.png"] {
        fs::write(sandbox.path(output), "kept").unwrap();
    }
    let before = listing();
    let run = sandbox.run(line);
    assert_eq!(run.status, Some(status), "{line}: {}", run.stderr);
    assert!(
        run.stderr.starts_with("error: ") && run.stderr.contains(cause),
        "{line}: {}",
        run.stderr
    );
    assert_eq!((run.stderr.lines().count(), &*run.stdout), (1, ""), "{line}: {}", run.stderr);
    assert_eq!(listing(), before, "{line}");
    assert!(
        ["out.npy", "out.png"]
            .iter()
            .all(|output| fs::read(sandbox.path(output)).unwrap() == b"kept")
    );
}

#[test]
fn files_that_cannot_be_read() {
    let sandbox = Sandbox::new();
    for format in ["npy", "png", "tif"] {
        sandbox.save(&format!("whole.{format}"), picture(40, 40));
        let whole = fs::read(sandbox.path(&format!("whole.{format}"))).unwrap();
        fs::write(sandbox.path(&format!("cut.{format}")), &whole[..whole.len() / 2]).unwrap();
        fs::write(sandbox.path(&format!("empty.{format}")), "").unwrap();
        for (name, cause) in [("absent", "no such file"), ("empty", "is empty"), ("cut", "again")] {
            is_refused(&sandbox, &format!("dprt forward {name}.{format} -o out.npy"), 1, cause);
        }
    }
    let header = "{'descr': '<u2', 'fortran_order': False, 'shape': (900000, 900000), }\n";
    let huge = [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes()];
    fs::write(sandbox.path("huge.npy"), huge.concat()).unwrap();
    is_refused(&sandbox, "dprt forward huge.npy -o out.npy", 1, "huge.npy");
}

#[test]
fn data_that_does_not_fit_the_job() {
    let sandbox = Sandbox::bare();
    sandbox.save("in.npy", picture(7, 7));
    sandbox.succeeds("dprt forward in.npy -o r.npy");
    sandbox.save("nan.npy", array![[0.0, 1.0], [2.0, f32::NAN], [3.0, 4.0]]);
    sandbox.save("half.npy", array![[0.5]]);
    sandbox.save("long.npy", picture(1, 16_412));
    sandbox.save("thin_stack.npy", Array3::<u8>::zeros((9, 1, 16_000)));
    sandbox.save("wide.npy", array![[1_i64 << 32]]);
    sandbox.save("not_prime.npy", picture(9, 8));
    sandbox.save("tall.npy", picture(9, 1));
    sandbox.save("big.npy", Array2::<u8>::zeros((1, 1032)));
    let cases = [
        ("forward nan.npy", "row 1, column 1 is NaN"),
        ("inverse nan.npy", "row 1, column 1 is NaN"),
        ("convolve nan.npy in.npy", "holds NaN"),
        ("convolve in.npy half.npy", "holds 0.5"),
        ("convolve in.npy tall.npy --mode valid", "neither fits"),
        ("convolve in.npy thin_stack.npy", "9 planes"),
        ("forward long.npy", "at most 16411"),
        ("forward thin_stack.npy", "4 GiB"),
        ("forward wide.npy", "more than 32 bits"),
        ("inverse in.npy", "N + 1 rows"),
        ("inverse not_prime.npy", "prime"),
        ("inverse r.npy --size 8x7", "1 to 7"),
        ("inverse r.npy --dtype int8", "does not fit int8"),
        ("forward in.npy --threads 0", "--threads 0"),
        ("forward in.npy --backend cuda", "use --backend cpu"),
        ("forward in.npy --backend rtl", "Verilator is not installed"),
        ("forward half.npy --backend rtl --simulator native", "take integers"),
        ("forward big.npy --backend rtl --simulator native", "3 to 1031"),
        ("forward in.npy --backend rtl --simulator native --bits 4", "raise --bits"),
        ("forward in.npy --backend rtl --simulator native --rows 8", "1 to 7"),
        ("forward in.npy --preview absent/look.png", "does not exist"),
    ];
    for (job, cause) in cases {
        is_refused(&sandbox, &format!("dprt {job} -o out.npy"), 1, cause);
    }
    is_refused(&sandbox, "dprt forward half.npy -o out.png", 1, "use .npy or .tif");
    is_refused(&sandbox, "dprt forward in.npy -o out.npy --rows 2", 2, "give --backend rtl");
    is_refused(&sandbox, "dprt forward in.npy -o out.png --preview out.png", 2, "overwrite");
    is_refused(&sandbox, "dprt forward out.png -o out.npy --preview ./out.png", 2, "an input");
}

#[test]
fn cores_that_cannot_work() {
    let sandbox = Sandbox::new();
    let cases = [
        ("--n 250", "not prime: use --n 251"),
        ("--n 2", "3 to 1031"),
        ("--n 18446744073709551615", "3 to 1031"),
        ("--bits 0", "1 to 32"),
        ("--bits 33", "1 to 32"),
        ("--n 7 --rows 8", "1 to 7"),
        ("--lanes 0", "--lanes 0"),
        ("--name wire", "reserved word"),
    ];
    for (options, cause) in cases {
        is_refused(&sandbox, &format!("hdl generate dprt {options} -o core"), 1, cause);
    }
    is_refused(&sandbox, "hdl generate idprt -o out.npy", 1, "cannot write");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_leaves_no_output() {
    use std::process::{Command, Stdio};

    let sandbox = Sandbox::new();
    sandbox.save("in.npy", picture(3000, 3000));
    let mut slow = sandbox.command("dprt forward in.npy -o out.npy --backend reference");
    let job = slow.stderr(Stdio::null()).spawn().unwrap();
    // The handler has a thread of its own, so a second thread shows that it is in place.
    while fs::read_dir(format!("/proc/{}/task", job.id())).unwrap().count() < 2 {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -TERM {}", job.id())]).status().unwrap();
    assert_eq!(job.wait_with_output().unwrap().status.code(), Some(130));
    assert_eq!(fs::read_dir(&sandbox.folder).unwrap().count(), 1);
}
