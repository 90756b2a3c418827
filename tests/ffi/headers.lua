-- Declares the system's preprocessed headers, checks their sizes with gcc, and drives zlib and SQLite.
local ffi, check = require "ffi", require "check"
local same = check.same

local includes = "#define _GNU_SOURCE\n" .. ([[zlib sqlite3 stdio stdlib string stdint stddef stdbool math complex
    time signal pthread dirent fcntl wchar setjmp sys/stat sys/socket sys/epoll netinet/ip netinet/tcp ]])
    :gsub("(%S+)%s+", "#include <%1.h>\n")
local text = check.run("gcc -O2 -E " .. check.source("headers", includes))
ffi.cdef(text)

local assertions = { includes }
for tag in text:gmatch("(struct [%w_]+)%s*{") do
    assertions[#assertions + 1] = ('_Static_assert(sizeof(%s) == %d, "");\n'):format(tag, ffi.sizeof(tag))
end
assert(#assertions > 50)
check.run("gcc -O2 -fsyntax-only " .. check.source("sizes", table.concat(assertions)))

local zlib, sqlite = ffi.load("z"), ffi.load("sqlite3")
check.in_each_mode(function()
    local plain = ("uthunk "):rep(1000)
    local packed, unpacked = ffi.new("Bytef[?]", zlib.compressBound(#plain)), ffi.new("Bytef[?]", #plain)
    local size = ffi.new("uLongf[1]", ffi.sizeof(packed))
    same(zlib.compress2(packed, size, plain, #plain, 9), 0)
    local stream = ffi.new("z_stream", { next_in = packed, avail_in = size[0], next_out = unpacked })
    stream.avail_out = #plain
    same(zlib.inflateInit_(stream, zlib.zlibVersion(), ffi.sizeof(stream)), 0)
    same(zlib.inflate(stream, 4), 1)
    same(ffi.string(unpacked, stream.total_out), plain)
    same(zlib.inflateEnd(stream), 0)

    local handle, rows = ffi.new("sqlite3*[1]"), {}
    same(sqlite.sqlite3_open(":memory:", handle), 0)
    same(sqlite.sqlite3_create_function(handle[0], "twice", 1, 1, nil, function(context, _, arguments)
        sqlite.sqlite3_result_int64(context, 2 * sqlite.sqlite3_value_int64(arguments[0]))
    end, nil, nil), 0)
    local query = "create table t(n); insert into t values (1), (4503599627370497); select twice(n) from t"
    same(sqlite.sqlite3_exec(handle[0], query, function(_, _, columns)
        rows[#rows + 1] = ffi.string(columns[0])
        return 0
    end, nil, nil), 0)
    same(table.concat(rows, " "), "2 9007199254740994")
    same(sqlite.sqlite3_close(handle[0]), 0)

    same(ffi.C.gmtime(ffi.new("time_t[1]", 86400 * 365)).tm_year, 71)
    same(tostring(ffi.C.ldiv(1 << 40, 3).rem), "1LL")
end)
