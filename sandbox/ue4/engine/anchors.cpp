// The shapes are MSVC's, so they are written in assembly.
#include "ue4/engine/anchors.hpp"

#include "ue4/engine/name_storage.hpp"

namespace sandbox {

#ifdef _WIN32
extern "C" {

[[gnu::used]] void sandbox_add_first_names() {
    add_first_names();
}

// FName::AppendString. A dumper passes a buffer of its own, which has room and so is not reallocated.
[[gnu::used]] void sandbox_append_string(const FName* name, FString* text) {
    text->append(to_string(*name).view());
}

void sandbox_open_name_pool();
}

// The second function calls the first as `lea rcx, [pool]; call`. Nothing calls the third, which stands for
// the engine's use of AppendString beside a string that dumpers know.
asm(R"(
    .section .rdata, "dr"
.Lbyte_property:
    .asciz "ByteProperty"
.Lshading_quality:
    .asciz "ForwardShadingQuality_"

    .text
    .p2align 4
    .seh_proc sandbox_construct_name_pool
sandbox_construct_name_pool:
    sub $40, %rsp
    .seh_stackalloc 40
    .seh_endprologue
    call *__imp_InitializeSRWLock(%rip)
    lea .Lbyte_property(%rip), %rcx
    call sandbox_add_first_names
    nop
    add $40, %rsp
    ret
    .seh_endproc

    .p2align 4
    .globl sandbox_open_name_pool
    .seh_proc sandbox_open_name_pool
sandbox_open_name_pool:
    sub $40, %rsp
    .seh_stackalloc 40
    .seh_endprologue
    lea _ZN7sandbox9GNamePoolE(%rip), %rcx
    call sandbox_construct_name_pool
    nop
    add $40, %rsp
    ret
    .seh_endproc

    .p2align 4
    .seh_proc sandbox_name_shading_quality
sandbox_name_shading_quality:
    sub $40, %rsp
    .seh_stackalloc 40
    .seh_endprologue
    mov %rcx, %rax
    lea .Lshading_quality(%rip), %r8
    lea 0x18(%rax), %rdx
    lea 0x08(%rax), %rcx
    call sandbox_append_string
    nop
    add $40, %rsp
    ret
    .seh_endproc
)");
#endif

void open_names() {
#ifdef _WIN32
    if constexpr (stock::has_name_pool) {
        sandbox_open_name_pool();
        return;
    }
#endif
    add_first_names();
}

} // namespace sandbox
