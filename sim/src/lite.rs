//! The master on a core's AXI4-Lite port. Each channel stalls at random, and the protocol is
//! checked.

use crate::pins::{Inputs, LiteInputs, LiteOutputs};
use crate::{Error, Harness, protocol_error};

const OKAY: u8 = 0;
const WHOLE_WORD: u8 = 0b1111;
/// Far more clocks than a transfer takes, even with random stalls.
const MAX_CLOCKS: u64 = 200;

impl Harness {
    /// Writes a word, and says whether the core took it. The streams stand still meanwhile.
    pub fn write(&mut self, address: u8, value: u32) -> Result<bool, Error> {
        self.write_bytes(address, value, WHOLE_WORD)
    }

    /// As [`Self::write`], with a strobe for each byte.
    pub fn write_bytes(&mut self, address: u8, value: u32, strobes: u8) -> Result<bool, Error> {
        let mut lite = LiteInputs { wstrb: strobes, ..LiteInputs::default() };
        let (mut address_sent, mut data_sent, mut held) = (false, false, None);
        for clock in 1..=MAX_CLOCKS {
            lite.awvalid = !address_sent && (lite.awvalid || self.random.bool());
            lite.wvalid = !data_sent && (lite.wvalid || self.random.bool());
            lite.awaddr = if lite.awvalid { address } else { self.random.u8(..) };
            lite.wdata = if lite.wvalid { value } else { self.random.u32(..) };
            lite.bready = self.random.bool();
            let LiteOutputs { awready, wready, write_response, .. } = self.clock_lite(lite);
            let asked = address_sent && data_sent;
            if let Some(response) = answer(write_response, &mut held, asked, lite.bready, clock)? {
                return Ok(response == OKAY);
            }
            address_sent |= lite.awvalid && awready;
            data_sent |= lite.wvalid && wready;
        }
        Err(protocol_error(MAX_CLOCKS, "it does not answer a write"))
    }

    /// Reads a word; `None` if the core refuses.
    pub fn read(&mut self, address: u8) -> Result<Option<u32>, Error> {
        let (mut lite, mut asked, mut held) = (LiteInputs::default(), false, None);
        for clock in 1..=MAX_CLOCKS {
            lite.arvalid = !asked && (lite.arvalid || self.random.bool());
            lite.araddr = if lite.arvalid { address } else { self.random.u8(..) };
            lite.rready = self.random.bool();
            let LiteOutputs { arready, read_response, .. } = self.clock_lite(lite);
            if let Some((response, value)) =
                answer(read_response, &mut held, asked, lite.rready, clock)?
            {
                return Ok((response == OKAY).then_some(value));
            }
            asked |= lite.arvalid && arready;
        }
        Err(protocol_error(MAX_CLOCKS, "it does not answer a read"))
    }

    fn clock_lite(&mut self, lite: LiteInputs) -> LiteOutputs {
        let s_beat = &self.noise();
        let memory = self.memory_inputs();
        self.clock(&Inputs { rst: false, s_valid: false, s_beat, m_ready: false, lite, memory })
            .lite
    }
}

/// The response, if it is accepted in this clock. `held` is the one that was valid in the previous
/// clock.
fn answer<T: Copy + PartialEq>(
    offered: Option<T>,
    held: &mut Option<T>,
    asked: bool,
    ready: bool,
    clock: u64,
) -> Result<Option<T>, Error> {
    if (offered.is_some() && !asked) || (held.is_some() && *held != offered) {
        return Err(protocol_error(
            clock,
            "it responded before the request, or changed its response",
        ));
    }
    *held = offered;
    Ok(offered.filter(|_| ready))
}
