-- The FFI on Windows' own libraries, and detours beside a running thread.
local ffi, check = require "ffi", require "check"
local C, same = ffi.C, check.same

ffi.cdef [[
unsigned long GetCurrentProcessId(void); int _getpid(void); long strtol(const char*, char**, int);
int IsCharUpperA(char); unsigned long GetLastError(void); void SetLastError(unsigned long); int around(void (*)(int));
void qsort(void*, size_t, size_t, int (*)(const int*, const int*)); int no_such_symbol(void);
int add_seven(int); void start(void); int finish(void);
]]
local native = check.compile("spinning", [[
#include <windows.h>
int add_seven(int); static volatile int running, started, mistakes; static HANDLE thread;
asm(".text; .globl add_seven; add_seven: push %rbx; push %rbp; nop; nop; pop %rbp; pop %rbx; lea 7(%rcx), %eax; ret");
static DWORD spin(void* _) { for (started = 1; running;) mistakes += add_seven(1) != 8; return 0; }
void start(void) { running = 1; thread = CreateThread(0, 0, spin, 0, 0, 0); while (!started) {} }
int around(void (*callback)(int)) { SetLastError(77); callback(1); return GetLastError(); }
int finish(void) { running = 0; WaitForSingleObject(thread, INFINITE); return mistakes; }
]])

assert(ffi.os == "Windows" and ffi.abi("win") and ffi.sizeof("long") == 4 and ffi.sizeof("wchar_t") == 2)
check.in_each_mode(function()
    same(C.GetCurrentProcessId(), C._getpid())
    same(C.IsCharUpperA(65), 1)
    ffi.errno(0)
    same(C.strtol("99999999999", nil, 10), 0x7fffffff)
    same(ffi.errno(), 34)
    -- Looking for a file that is not there sets the last error, which must not show.
    local function disturb() assert(not io.open("no/such/file")) end
    C.SetLastError(1234)
    disturb()
    same(C.GetLastError(), 1234)
    same(native.around(disturb), 77)
    same(native.around(function() C.SetLastError(C.GetLastError() + 1) disturb() end), 78)
    local numbers = ffi.new("int[3]", 3, 1, 2)
    C.qsort(numbers, 3, 4, function(a, b) return a[0] - b[0] end)
    same(numbers[0] * 100 + numbers[1] * 10 + numbers[2], 123)
    check.raises("from the callback", C.qsort, numbers, 3, 4, function() error("from the callback") end)
end)
for code = 1, 40 do -- in compiled code
    C.SetLastError(code)
    assert(not io.open("no/such/file") and C.GetLastError() == code)
end
check.raises("cannot resolve symbol 'no_such_symbol'", function() return C.no_such_symbol end)
check.raises("cannot load module 'no_such_library'", ffi.load, "no_such_library")

native.start()
for _ = 1, 50 do
    local detour = ffi.detour(native.add_seven, "int(int)", function(original, n) return 2 * original(n) end)
    same(native.add_seven(3), 20)
    assert(detour:remove())
    same(native.add_seven(3), 10)
end
same(native.finish(), 0)
