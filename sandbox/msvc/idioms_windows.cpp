// What MSVC and its runtime put into a game and clang does not. GCC compiles this file, outside the link-time
// optimisation, which would drop what only generated code refers to.
#include "common/engine/memory.hpp"

asm(R"(
    .data
    .globl __security_cookie, _fltused
    .p2align 3
__security_cookie:
    .quad 0x2B992DDFA232
_fltused:
    .long 0

    .section .rdata, "dr"
    .globl __guard_dispatch_icall_fptr
    .p2align 3
__guard_dispatch_icall_fptr:
    .quad .Ldispatch

    .text
    .globl __security_check_cookie, __chkstk
__security_check_cookie:
    cmpq __security_cookie(%rip), %rcx
    jne .Lstack_overrun
    ret
.Lstack_overrun:
    ud2
__chkstk:
    jmp ___chkstk_ms
.Ldispatch:
    jmp *%rax
)");

namespace sandbox {

// FMemory::Free as MSVC lays it out: behind the jump of incremental linking, with a call through Control Flow
// Guard's pointer, and with the creation of the allocator in a cold part that has chained unwind data. The
// function around it only supplies the two operands.
[[gnu::used]] static void define_free() {
    asm(R"(
        .section .text$msvc, "xr"
        .globl sandbox_msvc_free
    sandbox_msvc_free:
        .byte 0xE9
        .long .Lfree - . - 4
        .p2align 4, 0xCC
    .Lfree:
        pushq %%rbx
        subq $0x20, %%rsp
        testq %%rcx, %%rcx
        jz .Lfree_done
        movq %%rcx, %%rbx
        movq _ZN7sandbox7GMallocE(%%rip), %%rcx
        testq %%rcx, %%rcx
        jz .Lfree_cold
    .Lfree_call:
        movq (%%rcx), %%rax
        movq %%rbx, %%rdx
        movq %c0(%%rax), %%rax
        call *__guard_dispatch_icall_fptr(%%rip)
    .Lfree_done:
        addq $0x20, %%rsp
        popq %%rbx
        ret
    .Lfree_end:
        .fill 300, 1, 0xCC
    .Lfree_cold:
        call %P1
        movq _ZN7sandbox7GMallocE(%%rip), %%rcx
        jmp .Lfree_call
    .Lfree_cold_end:
        int3

        .section .xdata, "dr"
        .p2align 2
    .Lfree_unwind:
        .byte 1, 5, 2, 0, 5, 0x32, 1, 0x30
    .Lfree_cold_unwind:
        .byte 0x21, 0, 0, 0
        .rva .Lfree, .Lfree_end, .Lfree_unwind
        .section .pdata, "dr"
        .p2align 2
        .rva .Lfree, .Lfree_end, .Lfree_unwind, .Lfree_cold, .Lfree_cold_end, .Lfree_cold_unwind
        .text
    )"
        :
        : "i"(8 * free_slot), "i"(create_global_allocator));
}

} // namespace sandbox
