//! The one piece of the user's text that reaches the Verilog: the prefix.

use pellicle_runtime::message;

use super::scope::Scope;
use crate::Error;

const MAX_LENGTH: usize = 64;
const PRIMITIVES: [&str; 2] = ["DP16KD", "MULT18X18D"];

/// The keywords of IEEE 1800-2017, which include Verilog's; many tools read `.v` files by it.
/// `std` and its classes are taken too, and Icarus's own keywords.
const RESERVED: &str = "accept_on alias always always_comb always_ff always_latch and assert \
    assign assume automatic before begin bind bins binsof bit break buf bufif0 bufif1 byte case \
    casex casez cell chandle checker class clocking cmos config const constraint context continue \
    cover covergroup coverpoint cross deassign default defparam design disable dist do edge else \
    end endcase endchecker endclass endclocking endconfig endfunction endgenerate endgroup \
    endinterface endmodule endpackage endprimitive endprogram endproperty endsequence endspecify \
    endtable endtask enum event eventually expect export extends extern final first_match for \
    force foreach forever fork forkjoin function generate genvar global highz0 highz1 if iff \
    ifnone ignore_bins illegal_bins implements implies import incdir include initial inout input \
    inside instance int integer interconnect interface intersect join join_any join_none large let \
    liblist library local localparam logic longint macromodule matches medium modport module nand \
    negedge nettype new nexttime nmos nor noshowcancelled not notif0 notif1 null or output package \
    packed parameter pmos posedge primitive priority program property protected pull0 pull1 \
    pulldown pullup pulsestyle_ondetect pulsestyle_onevent pure rand randc randcase randsequence \
    rcmos real realtime ref reg reject_on release repeat restrict return rnmos rpmos rtran \
    rtranif0 rtranif1 s_always s_eventually s_nexttime s_until s_until_with scalared sequence \
    shortint shortreal showcancelled signed small soft solve specify specparam static string \
    strong strong0 strong1 struct super supply0 supply1 sync_accept_on sync_reject_on table tagged \
    task this throughout time timeprecision timeunit tran tranif0 tranif1 tri tri0 tri1 triand \
    trior trireg type typedef union unique unique0 unsigned until until_with untyped use uwire var \
    vectored virtual void wait wait_order wand weak weak0 weak1 while wildcard wire with within \
    wor xnor xor std mailbox process semaphore bool wone wreal";

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
}

pub(super) fn check(name: &str, top: &Scope) -> Result<(), Error> {
    let identifier = name.len() <= MAX_LENGTH
        && name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.split('_').all(|word| {
            !word.is_empty() && word.chars().all(|letter| letter.is_ascii_alphanumeric())
        });
    let fault = if !identifier {
        format!("use up to {MAX_LENGTH} letters, digits and single underscores, a letter first")
    } else if is_reserved(name) {
        "it is a reserved word of Verilog; choose another".into()
    } else if name.ends_with("_tb") || name.ends_with("_example") {
        "that ending is for a core's testbench or example; choose another".into()
    } else if PRIMITIVES.contains(&name) {
        "it is a primitive that cores use; choose another".into()
    } else if name == "clk" || top.nets.iter().any(|net| net.name == name) {
        "the core has a port or a signal of that name; choose another".into()
    } else {
        return Ok(());
    };
    Err(Error::input(message!([name = name], " cannot name a module: {fault}")))
}
