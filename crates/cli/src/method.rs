//! The options that choose a method of unwrapping, for every command that unwraps.

use clap::Args;
use pellicle::unwrap::{ArmOptions, Method, Order};

use crate::console::Failure;
use crate::job::one_of;

#[derive(Args)]
#[command(next_help_heading = "Options of unwrapping")]
pub struct MethodArguments {
    /// How to unwrap
    #[arg(long, default_value_t, value_parser = one_of::<Method>(Method::NAMES))]
    method: Method,
    /// The norm of --method lp, from 0 to 2 [default: 0]
    #[arg(long)]
    p: Option<f64>,
    #[command(flatten)]
    arm: ArmArguments,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Options of --method arm")]
struct ArmArguments {
    /// How often the image is halved, and how many solves are nested [default: those that fit the image, at most 5]
    #[arg(long, value_name = "N")]
    levels: Option<usize>,
    /// Sweeps on each level [default: 2000]
    #[arg(long, value_name = "T")]
    sweeps: Option<usize>,
    /// How much a smooth correction is preferred; 10 for radar [default: 0.1; with no --levels, 0 if that tears]
    #[arg(long)]
    lambda: Option<f64>,
    /// The squared misfit at which an edge has half its weight; 100 for radar [default: pi/10; with no --levels, 100 if that tears]
    #[arg(long)]
    mu: Option<f64>,
    /// The order of a sweep; only the reference has the natural one [default: red-black]
    #[arg(long, value_parser = one_of::<Order>(Order::NAMES))]
    order: Option<Order>,
}

impl MethodArguments {
    /// The method, p, and the options of `arm`.
    pub fn options(&self) -> Result<(Method, f64, ArmOptions), Failure> {
        if self.method != Method::Arm && self.arm != ArmArguments::default() {
            let why = "--levels, --sweeps, --lambda, --mu and --order are arm's: add --method arm";
            return Err(Failure::Usage(why.into()));
        }
        if self.method != Method::Lp && self.p.is_some() {
            return Err(Failure::Usage("--p is the norm of lp: add --method lp".into()));
        }
        let mut arm = ArmOptions::default();
        arm.levels = self.arm.levels.unwrap_or(arm.levels);
        arm.sweeps = self.arm.sweeps.unwrap_or(arm.sweeps);
        arm.lambda = self.arm.lambda.unwrap_or(arm.lambda);
        arm.mu = self.arm.mu.unwrap_or(arm.mu);
        arm.order = self.arm.order.unwrap_or(arm.order);
        Ok((self.method, self.p.unwrap_or_default(), arm))
    }
}
