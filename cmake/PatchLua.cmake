# The changes to Lua that the macros of jit/lua/cleanup.h cannot make. They are made in copies in the build folder, and
# change no header, so Lua's structures stay as C modules and ffi.so know them.

include("${CMAKE_CURRENT_LIST_DIR}/ReplaceExactly.cmake")

# Replaces `old`, which must be in the file exactly once. `<old>` in `new` stands for it.
function(uthunk_edit_lua file old new)
    if(NOT DEFINED text_of_${file})
        file(READ "${UTHUNK_LUA_DIR}/src/${file}" text_of_${file})
        set(headers "#include \"lgc.h\"\n#include \"jit/lua/alarm.h\"\n#include \"jit/lua/compiled.h\"\n")
        string(REPLACE "#include \"lua.h\"\n" "#include \"lua.h\"\n${headers}" text_of_${file} "${text_of_${file}}")
    endif()
    uthunk_replace_exactly(text_of_${file} "${UTHUNK_LUA_DIR}/src/${file}" 1 "${old}" "${new}")
    return(PROPAGATE text_of_${file})
endfunction()

# Puts the patched copies in the place of their originals in the list named `list`.
function(uthunk_patch_lua list)
    # The records of the alarm and the compiler, and the threads that run.
    uthunk_edit_lua(lstate.c "  global_State g;\n" "<old>  struct uthunk_alarm alarm;\n  struct uthunk_compiler compiler;\n")
    uthunk_edit_lua(lstate.c "  g->frealloc = f;\n" [[<old>
  memset(&l->alarm, 0, sizeof l->alarm);
  memset(&l->compiler, 0, sizeof l->compiler);
]])
    uthunk_edit_lua(lstate.c "    luai_userstateclose(L);\n" [[<old>
    if (uthunk_alarm_of(L)->closed != NULL)
      uthunk_alarm_of(L)->closed(uthunk_alarm_of(L)->context);
]])
    uthunk_edit_lua(ldo.c "  struct lua_longjmp lj;\n" [[<old>
  struct uthunk_thread entered;
  entered.outer = uthunk_alarm_of(L)->innermost;
  if (l_unlikely(L != G(L)->mainthread)) {
    entered.state = L;
    entered.main_top = G(L)->mainthread->ci;
    entered.outer_top = entered.outer != NULL ? entered.outer->state->ci : NULL;
    __atomic_signal_fence(__ATOMIC_RELEASE);
    if (entered.outer == NULL || entered.outer->state != L || entered.outer->main_top != entered.main_top)
      uthunk_alarm_of(L)->innermost = &entered;
    if (G(L)->mainthread->hookmask & uthunk_alarm_bit)
      uthunk_set_alarm(L);
  }
]])
    uthunk_edit_lua(ldo.c "  L->errorJmp = lj.previous;" "  uthunk_alarm_of(L)->innermost = entered.outer;\n<old>")

    # Where it rings.
    uthunk_edit_lua(ldebug.c "#include \"lapi.h\"\n" "<old>#include \"lauxlib.h\"\n")
    uthunk_edit_lua(ldebug.c "LUA_API lua_Hook lua_gethook (" [[
static void setalarm (lua_State *L) {
  L->hookmask |= uthunk_alarm_bit;
  settraps(L->ci);
}

void uthunk_set_alarm (lua_State *L) {
  const struct uthunk_thread *thread;
  uthunk_compiler_in(G(L))->must_stop = 1;
  setalarm(G(L)->mainthread);
  for (thread = uthunk_alarm_of(L)->innermost; thread != NULL; thread = thread->outer)
    setalarm(thread->state);
}

void uthunk_ring (lua_State *L, enum uthunk_moment moment) {
  const char *error = uthunk_alarm_of(L)->ring(uthunk_alarm_of(L)->context, L, moment);
  if (error != NULL) {
    if (isLua(L->ci) && L->top.p < L->ci->top.p)
      L->top.p = L->ci->top.p;  /* the message must not overwrite a register */
    if (moment == uthunk_in_library)
      luaL_error(L, "%s", error);
    luaG_runerror(L, "%s", error);
  }
}

<old>]])
    uthunk_edit_lua(ldebug.c "  int counthook;\n" [[<old>
  if (mask & uthunk_alarm_bit) {
    ci->u.l.savedpc = pc + 1;
    uthunk_ring(L, uthunk_at_instruction);
  }
  if (mask & uthunk_observer_bit)
    uthunk_compiler_in(G(L))->observe(L, pc);
  if ((mask & (uthunk_alarm_bit | uthunk_observer_bit)) && !(mask & (LUA_MASKLINE | LUA_MASKCOUNT)))
    return 1;
]])
    uthunk_edit_lua(ldo.c "static void rethook (lua_State *L, CallInfo *ci, int nres) {\n"
                    "<old>  uthunk_poll(L, uthunk_at_return);\n")
    uthunk_edit_lua(lstrlib.c "  if (l_unlikely(ms->matchdepth-- == 0))\n"
                    "  uthunk_poll(ms->L, uthunk_in_library);\n<old>")
    uthunk_edit_lua(lstrlib.c "static const char *lmemfind (" "<old>lua_State *L, ")
    uthunk_edit_lua(lstrlib.c "= lmemfind(" "<old>L, ")
    uthunk_edit_lua(lstrlib.c "      if (memcmp(init, s2+1, l2) == 0)\n" "      uthunk_poll(L, uthunk_in_library);\n<old>")
    uthunk_edit_lua(ltablib.c "#include \"lualib.h\"\n"
                    "<old>#define lua_geti(L,t,i) (uthunk_poll(L, uthunk_in_library), lua_geti(L,t,i))\n")
    uthunk_edit_lua(lbaselib.c "  lua_pushvalue(L, 1);  /* get function */\n" "  uthunk_poll(L, uthunk_in_library);\n<old>")

    # Where Lua asks the compiler.
    uthunk_edit_lua(lapi.c "    status = luaD_pcall(L, f_call, &c, savestack(L, c.func), func);\n" [[
    if (l_likely(uthunk_compiler_in(G(L))->innermost == NULL) ||
        (status = uthunk_compiler_in(G(L))->call_above_frames(L, nargs, nresults, func)) < 0)
  <old>]])
    uthunk_edit_lua(lgc.c "  markobject(g, L);  /* mark running thread */\n" [[<old>
  if (uthunk_compiler_in(g)->innermost != NULL)
    uthunk_compiler_in(g)->mark_running(g, reallymarkobject);
]])
    uthunk_edit_lua(lgc.c "  luaS_clearcache(g);\n" [[<old>
  if (uthunk_compiler_in(g)->context != NULL)
    uthunk_compiler_in(g)->forget_dead(g);
]])
    uthunk_edit_lua(lvm.c "        luaC_barrier(L, uv, s2v(ra));\n" "<old>        uthunk_report_change(L, uv);\n")
    uthunk_edit_lua(lapi.c "    luaC_barrier(L, owner, val);\n" "<old>    uthunk_report_change(L, owner);\n")
    uthunk_edit_lua(lapi.c "  *up1 = *up2;\n" "  uthunk_report_change(L, *up1);\n<old>")
    uthunk_edit_lua(ldblib.c "static int db_getregistry (lua_State *L) {\n" [[
static void expose (lua_State *L, const void *metatable) {
  if (uthunk_compiler_in(G(L))->context != NULL)
    uthunk_compiler_in(G(L))->expose(L, metatable);
}

<old>  expose(L, NULL);
]])
    set(reach "  if (uthunk_compiler_in(G(L))->context != NULL)\n    uthunk_compiler_in(G(L))->reach_locals")
    uthunk_edit_lua(ldblib.c "static int db_getlocal (lua_State *L) {\n" "<old>${reach}(L, 0);\n")
    uthunk_edit_lua(ldblib.c "static int db_setlocal (lua_State *L) {\n" "<old>${reach}(L, 1);\n")
    uthunk_edit_lua(ldblib.c "    lua_pushnil(L);  /* no metatable */\n  }\n" "<old>  else expose(L, lua_topointer(L, -1));\n")
    uthunk_edit_lua(ldblib.c "  lua_settop(L, 2);\n  lua_setmetatable(L, 1);\n"
                    "  if (lua_getmetatable(L, 1))\n    expose(L, lua_topointer(L, -1));\n<old>")

    # Where `==` asks cdata, also beside a constant.
    uthunk_edit_lua(lvm.c "#include \"lvm.h\"\n" [[<old>#include "jit/lua/equality.h"

static int equalcdata (lua_State *L, const TValue *t1, const TValue *t2) {
  const TValue *tm = fasttm(L, uvalue(uthunk_is_cdata(t1) ? t1 : t2)->metatable, TM_EQ);
  if (tm == NULL)
    return luaV_rawequalobj(t1, t2);
  luaT_callTMres(L, tm, t1, t2, L->top.p);
  return !l_isfalse(s2v(L->top.p));
}

#define askscdata(L,t1,t2) (l_unlikely(uthunk_is_cdata(t1) || uthunk_is_cdata(t2)) && L != NULL)
]])
    uthunk_edit_lua(lvm.c "return 0;  /* only numbers can be equal"
                    "return askscdata(L, t1, t2) && equalcdata(L, t1, t2);  /* else only numbers can be equal")
    uthunk_edit_lua(lvm.c "      if (uvalue(t1) == uvalue(t2)) return 1;\n"
                    "      if (askscdata(L, t1, t2)) return equalcdata(L, t1, t2);\n<old>")
    uthunk_edit_lua(lvm.c "        int cond = luaV_rawequalobj(s2v(ra), rb);\n" [[
        int cond;
        if (!ttisfulluserdata(s2v(ra)))
          cond = luaV_rawequalobj(s2v(ra), rb);
        else if (l_unlikely(uthunk_is_cdata(s2v(ra))))
          Protect(cond = equalcdata(L, s2v(ra), rb));
        else
          cond = 0;  /* no constant is a userdata */
]])
    uthunk_edit_lua(lvm.c "        else\n          cond = 0;  /* other types cannot be equal" [[
        else if (l_unlikely(uthunk_is_cdata(s2v(ra)))) {
          TValue number;
          if (GETARG_C(i)) { setfltvalue(&number, cast_num(im)); }
          else { setivalue(&number, im); }
          Protect(cond = equalcdata(L, s2v(ra), &number));
        }
<old>]])
    uthunk_edit_lua(lvm.c "case OP_EQ: {  /* note that 'OP_EQI'/'OP_EQK' cannot yield */" "case OP_EQ: case OP_EQI: case OP_EQK: {")
    uthunk_edit_lua(ldebug.c "case OP_EQ: tm = TM_EQ;" "case OP_EQI: case OP_EQK: <old>")

    # Where the interpreter offers its frame to the compiler.
    uthunk_edit_lua(lfunc.c "LUA_VPROTO, sizeof(Proto));\n  Proto *f = gco2p(o);\n" [[
LUA_VPROTO, sizeof(Proto) + sizeof(struct uthunk_heat));
  Proto *f = gco2p(o);
  *uthunk_heat_of(f) = (struct uthunk_heat){0};
]])
    uthunk_edit_lua(lfunc.c "void luaF_freeproto (lua_State *L, Proto *f) {\n" [[<old>
  if (uthunk_heat_of(f)->entries != NULL)
    uthunk_compiler_in(G(L))->forget_function(f);
]])
    uthunk_edit_lua(lfunc.c "luaM_free(L, f);" "luaM_freemem(L, f, sizeof(Proto) + sizeof(struct uthunk_heat));")
    uthunk_edit_lua(ldo.c "  lj.status = LUA_OK;\n" [[<old>
  void *compiled = uthunk_compiler_in(G(L))->innermost;
  size_t nested_bytes = uthunk_compiler_in(G(L))->nested_bytes;
]])
    uthunk_edit_lua(ldo.c "  L->nCcalls = oldnCcalls;\n" [[<old>
  uthunk_compiler_in(G(L))->innermost = compiled;
  uthunk_compiler_in(G(L))->nested_bytes = nested_bytes;
]])
    uthunk_edit_lua(lvm.c "#define dojump(ci,i,e)\t{ pc += GETARG_sJ(i) + e; updatetrap(ci); }\n" [[
#define offerframe()  { *counter = 0; if (!L->hookmask) { savepc(L); goto offer; } }
#define countround()  { counter = &uthunk_heat_of(cl->p)->rounds_left; if (l_unlikely(--*counter < 0)) offerframe(); }
#define dojump(ci,i,e)  { int by = GETARG_sJ(i); pc += by + e; updatetrap(ci); if (by < 0) countround(); }
]])
    set(jump_back "pc -= GETARG_Bx(i);  /* jump back */\n")
    uthunk_edit_lua(lvm.c "/* and control variable */\n            ${jump_back}" "<old>countround();\n")
    uthunk_edit_lua(lvm.c "/* float loop */\n          ${jump_back}" "{ <old>countround(); }\n")
    uthunk_edit_lua(lvm.c "/* save control variable */\n          ${jump_back}" "<old>countround();\n")
    uthunk_edit_lua(lvm.c "/* function has new base after adjustment */\n" [[<old>
        counter = &uthunk_heat_of(cl->p)->calls_left;
        if (*counter == 0) offerframe();
]])
    uthunk_edit_lua(lvm.c "  int trap;\n" "<old>  int *counter;\n")
    uthunk_edit_lua(lvm.c " startfunc:\n" [[<old>
  counter = &uthunk_heat_of(ci_func(ci)->p)->calls_left;
  if (l_unlikely(--*counter < 0)) {
   offer:
    if (uthunk_compiler_in(G(L))->context == NULL)
      *counter = INT_MAX;
    else if (uthunk_compiler_in(G(L))->offer_frame(L, ci, counter) && (ci->callstatus & CIST_FRESH))
      return;
    ci = L->ci;
  }
]])

    # Suggestions for a method that is nil. The call may move the stack, and with it the nil.
    uthunk_edit_lua(ldebug.c "#include \"lvm.h\"\n" "<old>#include \"jit/lua/suggest.h\"\n")
    uthunk_edit_lua(ldebug.c "  typeerror(L, o, \"call\", extra);\n" [[
  if (kind != NULL && strcmp(kind, "method") == 0 && ttisnil(o)) {
    const TValue *self = s2v(cast(StkId, o) + 1);
    Table *metatable = ttistable(self) ? hvalue(self)->metatable : ttisfulluserdata(self) ? uvalue(self)->metatable : NULL;
    const TValue *suggest = metatable != NULL ? luaH_getshortstr(metatable, luaS_new(L, UTHUNK_SUGGEST)) : o;
    if (ttisfunction(suggest)) {
      setobj2s(L, L->top.p, suggest);
      setobj2s(L, L->top.p + 1, self);
      L->top.p += 2;
      setsvalue2s(L, L->top.p, luaS_new(L, name));
      L->top.p++;
      luaD_callnoyield(L, L->top.p - 3, 1);
      o = &G(L)->nilvalue;
      if (ttisstring(s2v(L->top.p - 1)))
        extra = luaO_pushfstring(L, "%s%s", extra, getstr(tsvalue(s2v(L->top.p - 1))));
    }
  }
<old>]])

    # Repeating an empty string would take as long as the count is large.
    uthunk_edit_lua(lstrlib.c "  if (n <= 0)\n    lua_pushliteral" "  if (n <= 0 || (l == 0 && lsep == 0))\n    lua_pushliteral")

    # A long buffer collects garbage before it gives up, as Lua's other blocks do, so garbage never counts against a cap.
    uthunk_edit_lua(lauxlib.c "  void *temp = allocf(ud, box->box, box->bsize, newsize);\n" [[<old>
  if (l_unlikely(temp == NULL && newsize > 0) && !G(L)->gcstopem) {
    luaC_fullgc(L, 1);
    temp = allocf(ud, box->box, box->bsize, newsize);
  }
]])

    foreach(file lapi.c lauxlib.c lbaselib.c ldblib.c ldebug.c ldo.c lfunc.c lgc.c lstate.c lstrlib.c ltablib.c lvm.c)
        set(copy "${PROJECT_BINARY_DIR}/patched_lua/${file}")
        file(WRITE "${copy}.new" "${text_of_${file}}")
        file(COPY_FILE "${copy}.new" "${copy}" ONLY_IF_DIFFERENT)
        list(TRANSFORM ${list} REPLACE ".*/${file}$" "${copy}")
    endforeach()
    return(PROPAGATE ${list})
endfunction()
