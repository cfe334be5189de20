//! The relaxation core.

use std::fs;
use std::path::Path;

use pellicle::hdl::RelaxCore;
use pellicle_fixed::{Gains, Pixel};
use serde_json::Value;

use crate::eda_tools::{check, run, testbench};
use crate::generated_files::contents;

pub fn core(stages: usize, lanes: usize, max_width: usize, video: bool) -> RelaxCore {
    let mut core = RelaxCore::default();
    (core.stages, core.lanes, core.max_width, core.video) = (stages, lanes, max_width, video);
    core
}

#[test]
fn cores_are_clean_and_pass_their_testbench() {
    let small =
        [core(1, 1, 1, true), core(2, 3, 20, true), core(1, 4, 3, false), RelaxCore::default()];
    let largest = [core(16, 1, 16_384, false), core(1, 16, 16_384, true)];
    for (index, core) in small.iter().chain(&largest).enumerate() {
        let folder = tempfile::tempdir().unwrap();
        check(folder.path(), &core.generate(&folder).unwrap(), core, index < small.len());
    }
}

#[test]
fn the_testbench_fails_on_a_wrong_core() {
    let folder = tempfile::tempdir().unwrap();
    let made = core(1, 1, 32, false).generate(&folder).unwrap();
    let quotient = folder.path().join("relax__quotient.v");
    let text = fs::read_to_string(&quotient).unwrap();
    fs::write(&quotient, text.replace("| 47'd1)", "| 47'd0)")).unwrap();
    let (passed, said) = testbench(folder.path(), &made);
    assert!(!passed && said.starts_with("FAIL: wrong data"), "{said}");
}

#[test]
fn the_committed_sample_is_current() {
    let folder = tempfile::tempdir().unwrap();
    core(1, 1, 64, false).generate(&folder).unwrap();
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../hdl/samples/relax");
    assert!(
        contents(folder.path()) == contents(&sample),
        "run: pellicle hdl generate relax --stages 1 --max-width 64 -o hdl/samples/relax"
    );
}

#[test]
fn a_stage_keeps_to_its_share_of_an_ecp5() {
    let folder = tempfile::tempdir().unwrap();
    let made = core(1, 1, 1024, false).generate(&folder).unwrap();
    let script = "synth_ecp5 -top relax -run :map_ffram; select -assert-count 17 t:MULT18X18D; \
                  select -assert-max 52 t:*DP*16KD; select -assert-none t:$mem* t:$div* t:$mul";
    let (passed, said) = run(folder.path(), "yosys", &["-q", "-p", script], &made.files);
    assert!(passed, "{said}");
}

#[test]
fn the_c_header_agrees_with_the_model_and_the_manifest() {
    let (folder, mut core) = (tempfile::tempdir().unwrap(), core(3, 2, 100, false));
    core.name = Some("my_core".into());
    core.generate(&folder).unwrap();
    let program = r#"
        #include <stdio.h>
        #include <string.h>
        #include "my_core.h"
        int main(void) {
            my_core_pixel pixel = {-5 * (1 << MY_CORE_ESTIMATE_AT) | MY_CORE_PIXEL_VALID, -7, 8, 9};
            int32_t words[3];
            memcpy(words, &pixel, sizeof words);
            printf("%d [%d, %d, %d] %d %d %d %d", (int)sizeof pixel, words[0], words[1], words[2],
                   (int)my_core_misfit_gain(0.1, 0.3), (int)my_core_target_gain(0.1, 0.3),
                   MY_CORE_HEIGHT, MY_CORE_STAGE(MY_CORE_STAGES - 1));
            return 0;
        }"#;
    fs::write(folder.path().join("main.c"), program).unwrap();
    let flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "main.c", "-o", "main", "-lm"];
    assert_eq!(run(folder.path(), "cc", &flags, &[]), (true, String::new()));

    let manifest: Value =
        serde_json::from_slice(&fs::read(folder.path().join("core.json")).unwrap()).unwrap();
    let pixel = Pixel { valid: true, saturated: false, estimate: -5, source: -7, weights: [8, 9] };
    let (Gains { misfit, target }, registers) =
        (Gains::new(0.1, 0.3).unwrap(), &manifest["registers"]);
    let expected = format!(
        "{} {:?} {misfit} {target} {} {}",
        manifest["input_lane_bits"].as_u64().unwrap() / 8,
        pixel.words(),
        registers["height"],
        registers["stage"].as_u64().unwrap() + 8
    );
    let main = folder.path().join("main");
    assert_eq!(run(folder.path(), main.to_str().unwrap(), &[], &[]), (true, expected));
}
