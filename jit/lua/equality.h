/*
 * How `==` reaches the FFI's cdata. cmake/PatchLua.cmake builds it into Lua.
 *
 * Lua calls __eq only for two different userdata or tables. Here, if either operand is cdata, its __eq gives
 * the result, whatever the other operand is and even if it is the same cdata. luaV_equalobj holds that rule.
 * Raw equality, and so the keys of tables, are as ever.
 *
 * Include it after lobject.h.
 */
#ifndef UTHUNK_LUA_EQUALITY_H
#define UTHUNK_LUA_EQUALITY_H

/* In the flags of a metatable of cdata. Lua uses the other seven bits, and never clears this one. */
enum { uthunk_cdata_bit = 1 << 6 };

#define uthunk_is_cdata(value)                                                                               \
    (ttisfulluserdata(value) && uvalue(value)->metatable != NULL &&                                          \
     (uvalue(value)->metatable->flags & uthunk_cdata_bit) != 0)

#endif
