use crate::cells::{Memory, Reg};
use crate::kernel::*;
use crate::unwrap::words::SPAN;

/// The spans and the masks of two frames. The first pass writes one while the tree reads the other.
#[derive(LogicBlock)]
pub(super) struct AnchorStore {
    title: Title,
    pub clock: Signal<In, Clock>,
    pub restart: Flag<In>,
    pub write_buffer: Wire<In>,
    pub read_buffer: Wire<In>,
    pub span: Bus<In>,
    pub span_valid: Bus<In>,
    pub anchor_is_valid: Flag<In>,
    /// Each address gives its data after three clocks.
    pub span_address: Wire<In>,
    pub mask_address: Wire<In>,
    pub stored_span: Bus<Out>,
    pub is_valid: Flag<Out>,
    /// The inputs, registered, with the number of the anchor that each span ends at.
    write: Reg<Row>,
    write_address: Reg<Row>,
    write_span: Reg<Row>,
    write_mask: Reg<bool>,
    spans: Vec<Memory>,
    mask: Memory,
}

impl AnchorStore {
    pub fn new(anchors: usize) -> Self {
        let address = Format::index(anchors);
        Self {
            title: Title::new(
                "anchor_store",
                format!("Two frames of {anchors} anchors, each with the spans that end at it."),
            ),
            clock: Signal::default(),
            restart: Flag::default(),
            write_buffer: Wire::new(Format::unsigned(1)),
            read_buffer: Wire::new(Format::unsigned(1)),
            span: Bus::new(Shape::row(SPAN, 2)),
            span_valid: Bus::new(Shape::flags(2)),
            anchor_is_valid: Flag::default(),
            span_address: Wire::new(address),
            mask_address: Wire::new(address),
            stored_span: Bus::new(Shape::row(SPAN, 2)),
            is_valid: Flag::default(),
            write: Reg::new(Shape::flags(2)),
            write_address: Reg::new(Shape::row(address, 2)),
            write_span: Reg::new(Shape::row(SPAN, 2)),
            write_mask: Reg::default(),
            spans: (0..2).map(|_| Memory::new(2 * anchors, SPAN)).collect(),
            mask: Memory::new(2 * anchors, Format::unsigned(1)),
        }
    }
}

impl Logic for AnchorStore {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, write, write_address, write_span, write_mask);
        clock!(self, clock, mask);
        for k in 0..self.spans.len() {
            self.spans[k].clock.next = self.clock.val();
        }

        self.write.d.next = self.span_valid.val();
        self.write_span.d.next = self.span.val();
        self.write_mask.d.next = self.anchor_is_valid.val();
        for k in 0..self.spans.len() {
            if self.restart.val() {
                self.write_address.d[k].next = 0;
            } else if self.write.q[k].val() == 1 {
                self.write_address.d[k].next = self.write_address.q[k].val() + 1;
            }
            self.spans[k].write.next = self.write.q[k].val() == 1;
            self.spans[k].write_address.next =
                self.write_address.q[k].val() << 1 | self.write_buffer.val();
            self.spans[k].write_data.next = self.write_span.q[k].val();
            self.spans[k].ce.next = true;
            self.spans[k].read_address.next = self.span_address.val() << 1 | self.read_buffer.val();
            self.stored_span[k].next = self.spans[k].read_data.val();
        }
        self.mask.write.next = self.write.q[1].val() == 1;
        self.mask.write_address.next = self.write_address.q[1].val() << 1 | self.write_buffer.val();
        self.mask.write_data.next = self.write_mask.q.val().into();
        self.mask.ce.next = true;
        self.mask.read_address.next = self.mask_address.val() << 1 | self.read_buffer.val();
        self.is_valid.next = self.mask.read_data.val() == 1;
    }
}
