//! `hdl explore`, which needs no tool.

use std::fs;

use serde_json::Value;

use crate::Sandbox;
use crate::bad_input::is_refused;

fn rate(point: &Value) -> f64 {
    point["frames_per_second"].as_f64().unwrap()
}

fn fitting(answer: &Value) -> Vec<&Value> {
    answer["front"].as_array().unwrap().iter().filter(|point| point["fits"] == true).collect()
}

#[test]
fn the_pick_is_the_fastest_that_fits_or_the_smallest_that_is_fast_enough() {
    let sandbox = Sandbox::bare();
    for core in ["dprt --n 127", "idprt --n 61 --bits 12", "conv --n 13", "relax --sweeps 100"] {
        let question = format!("hdl explore {core} --part ecp5-85");
        let answer = sandbox.json(&question);
        let front = fitting(&answer);
        assert!(front.len() > 3 && answer["pick"] == *front[front.len() - 1], "{core}");
        for pair in front.windows(2) {
            assert!(rate(pair[0]) < rate(pair[1]));
            assert!(pair[0]["area"].as_f64() <= pair[1]["area"].as_f64());
        }
        let enough = sandbox.json(&format!("{question} --fps {}", rate(front[1]) * 1.000_001));
        assert_eq!(enough["pick"], *front[2]);
    }
}

#[test]
fn the_pick_s_command_makes_a_core_of_that_speed() {
    let sandbox = Sandbox::bare();
    for core in
        ["dprt --n 17 --signed --lanes 1", "conv --n 7 --kernel-unsigned --sum-bits 12 --wrap"]
    {
        let pick = &sandbox.json(&format!("hdl explore {core} --part xc7a35t --mhz 50"))["pick"];
        let command = pick["command"].as_str().unwrap();
        assert!(core.split(" --").all(|option| command.contains(option)), "{command}");
        let made = sandbox.json(command.strip_prefix("pellicle ").unwrap());
        assert!((rate(pick) * made["frame_interval"].as_f64().unwrap() - 50e6).abs() < 1e-3);
    }
}

#[test]
fn the_front_is_a_table_and_a_plot() {
    let sandbox = Sandbox::bare();
    let question = "hdl explore dprt --n 61 --part ecp5-25";
    let points = sandbox.json(question)["front"].as_array().unwrap().len();
    let text = sandbox.succeeds(&format!("{question} --plot front.svg")).stdout;
    let table = Vec::from_iter(text.lines().take_while(|line| !line.is_empty()));
    assert!(table.len() == points + 1 && table[points].ends_with("does not fit"), "{text}");
    assert!(text.contains("<- pick") && text.contains("Frames a second against area"));
    let svg = fs::read_to_string(sandbox.path("front.svg")).unwrap();
    assert_eq!(svg.matches("<circle").count(), points + 1);
}

#[test]
fn with_no_pick_the_front_is_shown_and_the_cause_is_reported() {
    for (question, cause) in [
        ("dprt --n 61 --part ecp5-25 --fps 1e7", "lower --fps"),
        ("dprt --n 251 --part ecp5-25", "try --part ecp5-45"),
        ("conv --n 1031 --part xc7a200t", "smaller frames"),
    ] {
        let run = Sandbox::bare().run(&format!("hdl explore {question} --json"));
        let answer: Value = serde_json::from_str(&run.stdout).unwrap();
        assert!(answer["pick"].is_null() && answer["front"][0].is_object());
        assert!(run.status == Some(1) && run.stderr.contains(cause), "{}", run.stderr);
    }
}

#[test]
fn questions_that_cannot_be_answered() {
    for (question, cause) in [
        ("dprt --n 60", "use --n 61"),
        ("dprt --lanes 0", "--lanes"),
        ("dprt --fps NaN", "--fps"),
        ("dprt --mhz inf", "--mhz"),
        ("relax --sweeps 0", "--sweeps"),
        ("relax --height 0", "--height"),
        ("conv --width 64 --height 64 --kernel-size 9 --n 7", "--kernel-size 9"),
        ("dprt --width 64 --height 64 --lanes 2", "one pixel a beat"),
        ("conv --bits 32 --kernel-bits 32", "--sum-bits"),
        ("conv --n 7 --sum-bits 12", "could need 22: give --wrap"),
        ("dprt --plot absent/front.svg", "absent"),
    ] {
        is_refused(&Sandbox::bare(), &format!("hdl explore {question} --part ecp5-85"), 1, cause);
    }
}

#[test]
fn an_unwrapping_core_keeps_its_frame_on_the_chip_if_it_can() {
    let sandbox = Sandbox::bare();
    for (size, store) in
        [("--width 256 --height 256", "internal"), ("--width 640 --height 480", "axi")]
    {
        let question = format!("hdl explore unwrap {size} --video --part ecp5-85 --fps 60");
        let pick = &sandbox.json(&question)["pick"];
        assert_eq!(pick["frame_store"], store);
        let command = pick["command"].as_str().unwrap().strip_prefix("pellicle ").unwrap();
        assert!(command.contains(size) && command.contains("--video"), "{command}");
        assert_eq!(sandbox.json(command)["frame_interval"], pick["frame_interval"]);
    }
}

#[test]
fn a_frame_that_is_too_large_for_the_part_is_refused_with_the_largest_that_fits() {
    let sandbox = Sandbox::bare();
    let generate = |size: &str| format!("hdl generate unwrap {size} --part ecp5-85 -o core");
    let refusal = sandbox.run(&generate("--width 640 --height 480")).stderr;
    assert!(refusal.contains("--frame-store axi this one fits"), "{refusal}");
    assert!(!sandbox.path("core").exists());
    let size = refusal.split("fits is ").nth(1).unwrap().split(';').next().unwrap();
    let huge = sandbox.run(&generate("--width 6400 --height 4800")).stderr;
    assert!(huge.contains("an ecp5-85") && huge.contains(size), "{huge}");
    sandbox.succeeds(&generate(&format!("--width {}", size.replace(" x ", " --height "))));
    is_refused(
        &sandbox,
        "hdl generate dprt --n 251 --rows 2 --part ecp5-25 -o core",
        1,
        "try --part ecp5-85",
    );
    is_refused(&sandbox, "hdl generate unwrap --axi-bits 64 -o core", 2, "--frame-store axi");
}

#[test]
fn relaxation_states_its_memory_bandwidth() {
    let question = "hdl explore relax --max-width 640 --height 480 --sweeps 6 --part ecp5-85";
    for point in fitting(&Sandbox::bare().json(question)) {
        let passes = 6_u64.div_ceil(point["stages"].as_u64().unwrap());
        let columns = 640_u64.next_multiple_of(point["lanes"].as_u64().unwrap());
        let expected = (passes * 480 * columns * 24) as f64 * rate(point);
        assert!((point["memory_bytes_per_second"].as_f64().unwrap() / expected - 1.0).abs() < 1e-9);
    }
}

#[test]
fn a_convolution_of_video_is_compared_with_a_direct_one() {
    let sandbox = Sandbox::bare();
    let question =
        "hdl explore conv --width 64 --height 48 --kernel-size 9 --part ecp5-85 --fps 2000";
    let answer = sandbox.json(question);
    let (pick, direct) = (&answer["pick"], &answer["direct"]);
    assert!(direct["is_smaller"] == true && rate(direct) >= 2000.0);
    assert!(direct["area"].as_f64() < pick["area"].as_f64());
    assert!(
        sandbox.succeeds(question).stdout.contains("A direct line-buffer convolver is smaller")
    );
    let command = pick["command"].as_str().unwrap().strip_prefix("pellicle ").unwrap();
    assert_eq!(sandbox.json(command)["frame_interval"], pick["frame_interval"]);
}
