#include "jit/compiler/runtime/helpers.hpp"

#include "jit/lua/internals.hpp"

#include <algorithm>

namespace uthunk::jit::compiler {
namespace {

void push_values(lua_State* L, const TValue* values, int count) {
    for (const TValue& value : std::span(values, static_cast<std::size_t>(count))) {
        setobj2s(L, L->top.p++, &value);
    }
}

// Calls a C function and leaves its result on top. Lua's own return would answer the time limit's alarm, and
// with no frame to charge, that sample would be lost. The stack has room for LUA_MINSTACK more values.
void call_unseen(lua_State* L, StkId function, lua_CFunction code) {
    CallInfo* frame = L->ci->next != nullptr ? L->ci->next : luaE_extendCI(L, 1);
    frame->func.p = function;
    frame->top.p = L->top.p + LUA_MINSTACK;
    frame->nresults = 1;
    frame->callstatus = CIST_C;
    L->ci = frame;
    code(L);
    L->ci = frame->previous;
}

} // namespace

bool draw_table(lua_State* L, unsigned array_size, unsigned hash_size, std::span<const TValue> keys,
                TableImage& image, std::span<std::int32_t> places) {
    Table* table = nullptr;
    if (!run_without_collector(L, [&] {
            TValue filler;
            setbtvalue(&filler);
            table = luaH_new(L);
            luaH_resize(L, table, array_size, hash_size);
            for (const TValue& key : keys) {
                luaH_set(L, table, &key, &filler);
            }
        })) {
        return false;
    }
    image.array_size = luaH_realasize(table);
    image.flags = keys.empty() ? cast_byte(maskflags) : 0;
    image.log_node_count = table->lsizenode;
    image.shared_nodes = isdummy(table) ? table->node : nullptr;
    if (!isdummy(table)) {
        image.nodes.assign(table->node, table->node + sizenode(table));
        image.last_free = table->lastfree - table->node;
    }
    std::ranges::transform(keys, places.begin(), [&](const TValue& key) {
        const bool is_in_array = ttisinteger(&key) && l_castS2U(ivalue(&key)) - 1 < image.array_size;
        return static_cast<std::int32_t>(is_in_array ? ~(ivalue(&key) - 1)
                                                     : reinterpret_cast<const Node*>(luaH_get(table, &key)) -
                                                           table->node);
    });
    return true;
}

Table* copy_table(global_State* global, const TableImage* image) {
    const std::size_t node_bytes = image->nodes.size() * sizeof(Node);
    const std::size_t array_bytes = image->array_size * sizeof(TValue);
    const auto allocate = [&](std::size_t kind, std::size_t size) {
        return size != 0 ? global->frealloc(global->ud, nullptr, kind, size) : nullptr;
    };
    auto* table = static_cast<Table*>(allocate(LUA_TTABLE, sizeof(Table)));
    auto* nodes = static_cast<Node*>(allocate(0, node_bytes));
    auto* array = static_cast<TValue*>(allocate(0, array_bytes));
    if (table == nullptr || (nodes == nullptr && node_bytes != 0) || (array == nullptr && array_bytes != 0)) {
        for (const auto& [block, size] : {std::pair<void*, std::size_t>{table, sizeof(Table)},
                                          {nodes, node_bytes},
                                          {array, array_bytes}}) {
            global->frealloc(global->ud, block, block != nullptr ? size : 0, 0);
        }
        return nullptr;
    }
    std::ranges::copy(image->nodes, nodes);
    for (TValue& slot : std::span(array, image->array_size)) {
        setempty(&slot);
    }
    *table = {.next = global->allgc,
              .tt = LUA_VTABLE,
              .marked = luaC_white(global),
              .flags = image->flags,
              .lsizenode = image->log_node_count,
              .alimit = image->array_size,
              .array = array,
              .node = nodes != nullptr ? nodes : image->shared_nodes,
              .lastfree = nodes != nullptr ? nodes + image->last_free : nullptr,
              .metatable = nullptr,
              .gclist = nullptr};
    global->allgc = obj2gco(table);
    global->GCdebt += static_cast<l_mem>(sizeof(Table) + node_bytes + array_bytes);
    return table;
}

Udata* make_userdata(global_State* global, std::size_t size, Table* metatable) {
    auto* made =
        static_cast<Udata*>(global->frealloc(global->ud, nullptr, LUA_TUSERDATA, sizeudata(0, size)));
    if (made != nullptr) {
        *reinterpret_cast<Udata0*>(made) = {.next = global->allgc,
                                            .tt = LUA_VUSERDATA,
                                            .marked = luaC_white(global),
                                            .nuvalue = 0,
                                            .len = size,
                                            .metatable = metatable,
                                            .bindata = {}};
        global->allgc = obj2gco(made);
        global->GCdebt += static_cast<l_mem>(sizeudata(0, size));
    }
    return made;
}

std::uint64_t insert_into_table(lua_State* L, Table* table, TValue* entry) {
    const TValue* slot = luaH_get(table, entry);
    const auto set = [&] { luaH_finishset(L, table, entry, slot, entry + 1); };
    if (!isabstkey(slot)) {
        set();
    } else if (!run_without_collector(L, set)) {
        return 0;
    }
    forget_absent_metamethods(table);
    luaC_barrierback(L, obj2gco(table), entry + 1);
    return 1;
}

std::uint64_t find_next_entry(Table* table, TValue* entry) {
    const lua_Unsigned array_size = luaH_realasize(table);
    lua_Unsigned position = 0;
    if (ttisinteger(entry) && l_castS2U(ivalue(entry)) - 1 < array_size) {
        position = l_castS2U(ivalue(entry));
    } else if (!ttisnil(entry)) {
        // Lua refuses a whole float here, and alone can find a key that the collector has cleared.
        const TValue* slot = ttisfloat(entry) ? nullptr : luaH_get(table, entry);
        if (slot == nullptr || isabstkey(slot)) {
            return 0;
        }
        position =
            array_size + 1 + static_cast<lua_Unsigned>(reinterpret_cast<const Node*>(slot) - table->node);
    }
    for (; position < array_size; ++position) {
        if (!isempty(&table->array[position])) {
            setivalue(entry, l_castU2S(position + 1));
            entry[1] = table->array[position];
            return 1;
        }
    }
    for (const Node& node :
         std::span(table->node, std::size_t{1} << table->lsizenode).subspan(position - array_size)) {
        if (!isempty(&node.i_val)) {
            entry[0] = {node.u.key_val, node.u.key_tt};
            entry[1] = {node.i_val.value_, node.i_val.tt_};
            return 1;
        }
    }
    setnilvalue(entry);
    setnilvalue(entry + 1);
    return 1;
}

std::uint64_t call_harmless_function(lua_State* L, TValue* values, int arguments) {
    const int room = LUA_MINSTACK + arguments + 1;
    const auto make_room = [&] {
        luaD_checkstack(L, room);
        luaE_extendCI(L, 1);
    };
    if ((L->stack_last.p - L->top.p <= room || L->ci->next == nullptr) &&
        !run_without_collector(L, make_room)) {
        return 0;
    }
    StkId function = L->top.p;
    push_values(L, values, arguments + 1);
    call_unseen(L, function, ttislcf(values) ? fvalue(values) : clCvalue(values)->f);
    setobj(L, values, s2v(L->top.p - 1));
    L->top.p = function;
    return 1;
}

void* make_value(lua_State* L, const Recipe* recipe, Activation* activation, int operands) {
    TValue* values = activation->values.data();
    uthunk_compiler& hub = hub_of(L);
    // Compiled calls are between exits, and have no frames to show.
    void* const innermost = hub.innermost;
    hub.innermost = nullptr;
    const std::ptrdiff_t next_step = lua_internals::pause_collector(L);
    const bool is_made = run_without_collector(L, [&] {
        luaD_checkstack(L, operands + 1 + LUA_MINSTACK);
        StkId function = L->top.p++;
        setfvalue(s2v(function), recipe->make);
        push_values(L, values, operands);
        call_unseen(L, function, recipe->make);
        setobj(L, values, s2v(L->top.p - 1));
    });
    lua_internals::resume_collector(L, next_step);
    hub.innermost = innermost;
    if (!is_made || !recipe->types.overlaps(type_for(rawtt(values)))) {
        return nullptr;
    }
    return recipe->types.is_single() ? values->value_.p : values;
}

} // namespace uthunk::jit::compiler
