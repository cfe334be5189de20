use std::fs;

use crate::Sandbox;

#[test]
fn a_failure_names_its_cause_and_leaves_no_old_result() {
    let sandbox = Sandbox::for_snaphu();
    sandbox.put("swapped", &sandbox.get::<u32>("ifg", 128).mapv(u32::swap_bytes));
    let cases = [
        ("\nNLOOKS 4", "ifg 64", r#"conf:2: there is no keyword "NLOOKS""#),
        ("verbose TRUE", "ifg 64", "write it in capitals"),
        ("VERBOSE", "ifg 64", "conf:1: \"VERBOSE\" is alone"),
        ("NCORRLOOKS 2,5", "ifg 64", "conf:1: NCORRLOOKS takes a number"),
        ("MAXNCOMPS 0", "ifg 64", "conf:1: MAXNCOMPS \"0\": give a value from 1"),
        ("\n\nCORRFILE nothing", "ifg 64", r#"conf:3: CORRFILE "nothing": cannot read it"#),
        (
            "CORRFILE phase",
            "ifg 64",
            "ALT_LINE_DATA take 24576; check the line length and CORRFILEFORMAT",
        ),
        ("CORRFILE ifg", "ifg 64", "of its values are not from 0 to 1"),
        ("LINELENGTH 65", "ifg", "24576 bytes are not whole lines of 65 pixels (conf:1)"),
        ("INFILEFORMAT ALT_LINE_DATA", "phase 64", "is no magnitude"),
        ("", "ifg 64 --piece 10 1 40 5", "PIECENROW \"40\": give a value from 0 to 39"),
        ("", "ifg 64 -x", "-x: there is no such option"),
        ("", "ifg 64 -c", "-c: give a value"),
        ("", "ifg 64 65", "leave out \"65\""),
        ("", "ifg 64 -l ifg", "would overwrite another file"),
        ("", "ifg 64 -l no/log", "cannot write it"),
        ("", "ifg 64 --costinfile phase", "the arcs of 48 x 64 pixels take 48256"),
        ("", "ifg 64 -w phase", "-w: WEIGHTFILE"),
        ("", "ifg 64 -p 1", "-p: PLPN"),
        ("", "ifg 64 -n", "NOSTATCOSTS"),
        ("", "ifg 64 -q", "-q: Pellicle does not"),
        ("", "ifg 64 --costoutfile c", "--costoutfile: COSTOUTFILE"),
        ("", "ifg 64 --assemble", "--assemble: ASSEMBLEONLY"),
        ("", "ifg 64 --debug", "--debug: DEBUG"),
        ("CORRFILE my pairs/cor", "ifg 64", "conf:1: the path of CORRFILE has a space"),
        ("", "swapped 64", "not in this machine's order"),
        ("INFILEFORMAT FLOAT_DATA", "swapped 64", "not in this machine's order"),
        ("FLOWFILE f", "ifg 64", "conf:1: FLOWFILE"),
    ];
    for (lines, arguments, words) in cases {
        sandbox.configure(&format!("{lines}\nOUTFILE out"));
        for name in ["out", "out.hdr", "labels"] {
            fs::write(sandbox.path(name), "old").unwrap();
        }
        let run = sandbox.run(&format!("snaphu -f conf -g labels {arguments}"));
        assert_eq!(run.status, Some(1), "{words}");
        assert!(run.stderr.starts_with("ERROR: ") && run.stderr.contains(words), "{}", run.stderr);
        assert_eq!(
            ["out", "out.hdr", "labels"].map(|name| sandbox.path(name).exists()),
            [false, true, false]
        );
    }
}

#[test]
fn a_failure_removes_nothing_that_may_not_be_its_output() {
    let sandbox = Sandbox::for_snaphu();
    fs::write(sandbox.path("snaphu.out"), "another run's").unwrap();
    sandbox.configure("INFIEL ifg\nOUTFILE ifg");
    for arguments in [
        "-f nothing ifg 64",
        "-v",
        "ifg 65 -o ifg",
        "-f conf",
        "-G labels ifg 65",
        "ifg 64 -c phase -o phase",
    ] {
        assert_eq!(sandbox.run(&format!("snaphu {arguments}")).status, Some(1), "{arguments}");
        assert!(
            ["snaphu.out", "ifg", "phase"].iter().all(|name| sandbox.path(name).exists()),
            "{arguments}"
        );
    }
    assert_eq!(sandbox.run("snaphu ifg 65").status, Some(1));
    assert!(!sandbox.path("snaphu.out").exists());
}
