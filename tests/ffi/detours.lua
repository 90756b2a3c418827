-- Detours over awkward prologues, and beside running threads.
local ffi, check = require "ffi", require "check"
local same, raises = check.same, check.raises

-- Each is int(int). The accepted ones return their argument plus 7, or 7 for zero.
local accepted = {
    short_instructions = "push %rbx; push %rbp; nop; nop; pop %rbp; pop %rbx; lea 7(%rdi), %eax; ret",
    relative_load = "mov seven(%rip), %eax; add %edi, %eax; ret",
    relative_with_immediate = "imul $1, seven(%rip), %eax; add %edi, %eax; ret",
    short_branch = "test %edi, %edi; jz 1f; lea 7(%rdi), %eax; ret; 1: mov $7, %eax; ret",
    long_branch = "test %edi, %edi; jnz add_seven; mov $7, %eax; ret; .skip 200",
    first_call = "push %rax; call add_seven; pop %rcx; ret",
    indirect_call = "push %rax; call *pointer(%rip); pop %rcx; ret",
    indirect_jump = "jmp *pointer(%rip)",
    padded = "lea 7(%rdi), %eax; ret; int3; int3",
    marked = "endbr64; lea 7(%rdi), %eax; ret",
}
local refused = {
    too_short = { "xor %eax, %eax; ret; push %rax; push %rax", "'ret' at +2 ends the function" },
    loops_back = { "xor %eax, %eax; 1: add %edi, %eax; dec %edi; jnz 1b; ret", "at +6 branches into" },
    calls_back = { "nop; 1: nop; nop; nop; nop; call 1b; ret", "at +5 branches into" },
    counted = { "jrcxz 1f; nop; nop; nop; 1: ret", "at +0 is a branch that has no long form" },
    early_call = { "call *%rsi; nop; nop; nop; ret", "'call rsi' at +0 would return into" },
    garbage = { ".byte 6, 6, 6, 6, 6", "at +0 are no instruction" },
}

local source = { [[
#include <pthread.h>
asm(".data; seven: .long 7; pointer: .quad add_seven; .text; add_seven: lea 7(%rdi), %eax; ret");
int short_instructions(int), mistakes; static _Atomic int running, started; static pthread_t threads[2];
static void* spin(void* _) { for (++started; running;) mistakes += short_instructions(1) != 8; return 0; }
void start(void) { running = 1; for (int i = 0; i < 2; ++i) pthread_create(threads + i, 0, spin, 0);
                   while (started < 2) {} }
void finish(void) { running = 0; for (int i = 0; i < 2; ++i) pthread_join(threads[i], 0); }
]] }
for _, set in ipairs { accepted, refused } do
    for name, body in pairs(set) do
        source[#source + 1] = ('asm(".text; .globl %s; %s: %s");\n'):format(name, name, body[1] or body)
        ffi.cdef("int $(int);", name)
    end
end
ffi.cdef "void start(void); void finish(void); extern int mistakes;"
local native = check.compile("prologues", table.concat(source))

local function code_of(target)
    return ffi.string(ffi.cast("char*", target), 5)
end

local function times(factor)
    return function(original, n)
        return factor * original(n)
    end
end

check.in_each_mode(function()
    for name in pairs(accepted) do
        local target = native[name]
        local before, detour = code_of(target), ffi.detour(target, "int(int)", times(2))
        same(target(0), 14, name)
        same(target(3), 20, name)
        assert(detour:remove() and not detour:remove())
        same(code_of(target), before, name)
        same(detour.original(3), 10, name)
    end
end)

for name, case in pairs(refused) do
    local before = code_of(native[name])
    raises(case[2], ffi.detour, native[name], "int(int)", print)
    same(code_of(native[name]), before, name)
end
raises("no code at that address", ffi.detour, ffi.new("char[16]"), "int(int)", print)
raises("no code at that address", ffi.detour, nil, "int(int)", print)
raises("type of a function", ffi.detour, native.marked, "int", print)

local first = ffi.detour(native.marked, "int(int)", times(2))
local second = ffi.detour(ffi.cast("intptr_t", native.marked), "int(*)(int)", times(3))
same(native.marked(0), 42)
first:remove()
same(native.marked(0), 21)
second:remove()
same(native.marked(0), 7)

local failing = ffi.detour(native.padded, "int(int)", function() error("from the detour") end)
raises("from the detour", native.padded, 1)
failing:remove()

native.start()
for _ = 1, 100 do
    local detour = ffi.detour(native.short_instructions, "int(int)", times(2))
    same(native.short_instructions(1), 16)
    detour:remove()
end
native.finish()
same(native.mistakes, 0, "other threads run the original")
