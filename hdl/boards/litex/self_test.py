"""A camera that makes its own frames, and a checksum of what comes out of the core."""

import numpy as np
from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from litex.soc.interconnect.csr import CSRStatus, CSRStorage
from migen import Cat, If, Signal
from numpy.typing import NDArray

WIDTH, HEIGHT, FRAMES_PER_SECOND = 640, 480, 60
# The slots of a row and the rows of a frame, with the blanking of VGA.
SLOTS, ROWS = 800, 525
# The phase is the square of the distance from this pixel, without so many low bits.
CENTRE, SHIFT = (300, 260), 4
# The noise is the low bits of a 32-bit xorshift generator, which steps once for each pixel.
NOISE_BITS, SHIFTS = 7, (13, 17, 5)
# The checksum covers the unwrapped phase and the frame's flag.
CHECKED_BITS = 0x40FF_FFFF


def frames(count: int) -> NDArray[np.int64]:
    """The first frames of a Camera."""
    state, noise = 1, []
    for _ in range(count * HEIGHT * WIDTH):
        noise.append(state % 2**NOISE_BITS)
        state ^= state << SHIFTS[0] & 0xFFFF_FFFF
        state ^= state >> SHIFTS[1]
        state ^= state << SHIFTS[2] & 0xFFFF_FFFF
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    bowl = ((x - CENTRE[0]) ** 2 + (y - CENTRE[1]) ** 2) >> SHIFT
    return np.asarray((bowl + np.reshape(noise, (count, HEIGHT, WIDTH))) % 256)


def checksum(pixels: NDArray[np.int64]) -> int:
    """What a Monitor gives for one frame of output pixels."""
    total = 0
    for pixel in (pixels & CHECKED_BITS).ravel().tolist():
        total = (33 * total + pixel) & 0xFFFF_FFFF
    return total


class Camera(LiteXModule):
    """Rings under noise, at a steady rate. Like a real camera, it cannot wait."""

    def __init__(self, clock_hz: float) -> None:
        self.source = source = stream.Endpoint([("data", 8)])
        self.run = CSRStorage(description="The camera runs.")
        self.lost = CSRStatus(32, description="The pixels that were not taken.")

        step = round(2**24 * SLOTS * ROWS * FRAMES_PER_SECOND / clock_hz)
        timer, x, y = Signal(25), Signal(max=SLOTS), Signal(max=ROWS)
        self.sync += If(self.run.storage, timer.eq(timer[:24] + step))
        ticks, ends_row = timer[24], x == SLOTS - 1
        bowl = self.square(x, CENTRE[0], ticks, ends_row) + self.square(
            y, CENTRE[1], ticks & ends_row, y == ROWS - 1
        )

        noise, first, second = Signal(32, reset=1), Signal(32), Signal(32)
        self.comb += first.eq(noise ^ noise << SHIFTS[0])
        self.comb += second.eq(first ^ first >> SHIFTS[1])
        is_pixel = ticks & (x < WIDTH) & (y < HEIGHT)
        self.sync += [
            source.valid.eq(is_pixel),
            source.data.eq(bowl[SHIFT:] + noise[:NOISE_BITS]),
            source.last.eq((x == WIDTH - 1) & (y == HEIGHT - 1)),
            If(is_pixel, noise.eq(second ^ second << SHIFTS[2])),
            If(source.valid & ~source.ready, self.lost.status.eq(self.lost.status + 1)),
        ]

    def square(
        self, index: Signal, centre: int, steps: Signal, wraps: Signal
    ) -> Signal:
        """Counts `index`, and gives the low bits of its squared distance from `centre`."""
        bits = SHIFT + 8
        square = Signal(bits, reset=centre**2 % 2**bits)
        following = square + Cat(1, index) + (-2 * centre) % 2**bits
        self.sync += If(
            steps,
            If(wraps, index.eq(0), square.eq(square.reset)).Else(
                index.eq(index + 1), square.eq(following)
            ),
        )
        return square


class Monitor(LiteXModule):
    """Sums each output frame, and times it from its first input pixel."""

    def __init__(self, camera: Camera, error: Signal) -> None:
        self.sink = sink = stream.Endpoint([("data", 32)])
        self.frames = CSRStatus(32, description="The frames that have come out.")
        self.checksum = CSRStatus(32, description="That of the last frame.")
        self.clocks = CSRStatus(
            32, description="From the camera's start to that frame's end."
        )
        self.errors = CSRStatus(32, description="The clocks in which `error` was high.")

        total, following, clocks = Signal(32), Signal(32), Signal(32)
        self.comb += sink.ready.eq(1)
        self.comb += following.eq((total << 5) + total + (sink.data & CHECKED_BITS))
        self.sync += [
            If(camera.run.storage, clocks.eq(clocks + 1)),
            If(error, self.errors.status.eq(self.errors.status + 1)),
            If(sink.valid, total.eq(following)),
            If(
                sink.valid & sink.last,
                total.eq(0),
                self.checksum.status.eq(following),
                self.clocks.status.eq(clocks),
                self.frames.status.eq(self.frames.status + 1),
            ),
        ]
