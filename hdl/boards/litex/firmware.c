/* Starts the SDRAM and the camera, and checks the core's first frames while it uses the SDRAM too.
 * CHECKSUMS and CLOCK_HZ come from soc.py. */

#include <generated/csr.h>
#include <generated/mem.h>
#include <generated/sdram_phy.h>

static const uint32_t checksums[] = {CHECKSUMS};
enum { FRAMES = sizeof checksums / sizeof *checksums, FRAME_CLOCKS = CLOCK_HZ / 60 };
/* Just below the core's frames. It is larger than the caches, so every pass reaches the SDRAM. */
enum { TESTED_WORDS = 2048 };
static volatile uint32_t *const tested = (uint32_t *)UNWRAP_BASE - TESTED_WORDS;

static void print(const char *text) {
    for (; *text; text++) {
        while (uart_txfull_read()) {}
        uart_rxtx_write(*text);
    }
}

static void print_number(const char *before, uint32_t number) {
    char digits[11] = {0}, *first = digits + 10;
    do *--first = '0' + number % 10;
    while (number /= 10);
    print(before);
    print(first);
}

static uint32_t wrong_words(uint32_t seed) {
    uint32_t wrong = 0;
    for (uint32_t at = 0; at < TESTED_WORDS; at++) tested[at] = seed ^ at << 13;
    for (uint32_t at = 0; at < TESTED_WORDS; at++) wrong += tested[at] != (seed ^ at << 13);
    return wrong;
}

static __attribute__((used)) void run(void) {
    sdram_dfii_control_write(DFII_CONTROL_CKE | DFII_CONTROL_ODT | DFII_CONTROL_RESET_N);
    init_sequence();
    sdram_dfii_control_write(DFII_CONTROL_SEL);

    uint32_t wrong_frames = 0, wrong_memory = 0, passes = 0;
    camera_run_write(1);
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        while (monitor_frames_read() == frame) wrong_memory += wrong_words(++passes * 2654435761u);
        uint32_t latency = monitor_clocks_read() - frame * FRAME_CLOCKS;
        int is_right = monitor_checksum_read() == checksums[frame];
        wrong_frames += !is_right || latency > 2 * FRAME_CLOCKS;
        print_number("frame ", frame);
        print_number(is_right ? " is right, after " : " is wrong, after ", latency);
        print(" clocks\r\n");
    }
    print_number("lost pixels: ", camera_lost_read());
    print_number(", errors: ", monitor_errors_read());
    print_number(", wrong words in the CPU's memory: ", wrong_memory);
    int has_failed = wrong_frames || wrong_memory || camera_lost_read() || monitor_errors_read();
    print(has_failed ? "\r\nFAIL\r\n" : "\r\nPASS\r\n");
#ifdef CSR_FINISH_BASE
    cdelay(1000);
    finish_finish_write(1);
#endif
    for (;;) {}
}

/* The CPU starts here. There are no variables outside the stack, so nothing else needs setting up. */
__attribute__((naked, section(".init"))) void _start(void) {
    __asm__("li sp, %0; j run" ::"i"(SRAM_BASE + SRAM_SIZE));
}
