/*
 * How a misspelt method gets a suggestion. cmake/PatchLua.cmake builds it into Lua.
 *
 * When `value:name()` finds nil, Lua calls this field of the value's metatable with the value and the name.
 * The text that it returns ends the error's message. Indexing cannot do that, since a missing member reads as
 * nil.
 */
#ifndef UTHUNK_LUA_SUGGEST_H
#define UTHUNK_LUA_SUGGEST_H

#define UTHUNK_SUGGEST "__suggest"

#endif
