#include "lua/values/tables.hpp"

#include "engine/names.hpp"
#include "jit/lua/suggest.h"
#include "jit/lua/thunks.hpp"
#include "lua/values/copies.hpp"
#include "lua/values/geometry.hpp"
#include "lua/values/owned.hpp"
#include "lua/values/sequences.hpp"
#include "lua/values/values.hpp"
#include "plan/authored_names.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>
#include <unordered_map>

namespace uthunk::lua {
namespace {

constexpr int slots_per_table = 8;

struct Codec : jit::StructCodec {
    int metatable_anchor = LUA_NOREF;
    int keys_anchor = LUA_NOREF; // a sequence of the fields' names
    int methods_anchor = LUA_NOREF;
    CodecCode code;
};

} // namespace

struct Tables {
    std::unordered_map<const plan::Struct*, Codec> codecs;
    std::unordered_map<const void*, CodecMetamethod> metamethods; // by the address of the closure
    // The codecs that are yet to get their maths, each after that of its base. No script has their copies.
    std::vector<Codec*> unfinished;
};

namespace {

void learn_spelling(lua_State* L, Codec& codec, int key, std::size_t number) {
    if (lua_rawlen(L, key) <= jit::lua_layout::max_short_string) {
        lua_pushvalue(L, key);
        State::of(L).keep_top(L);
        codec.field_numbers.insert(reinterpret_cast<std::uint64_t>(lua_topointer(L, -1)),
                                   reinterpret_cast<const void*>(number));
        lua_pop(L, 1);
    }
}

std::size_t field_number(lua_State* L, Codec& codec, int key) {
    if (const void* known =
            codec.field_numbers.find(reinterpret_cast<std::uint64_t>(lua_topointer(L, key)))) {
        return reinterpret_cast<std::size_t>(known);
    }
    const std::size_t number = plan::find_field_number(*codec.type, text_at(L, key));
    if (number != 0) {
        learn_spelling(L, codec, key, number);
    }
    return number;
}

Codec& codec_of_metamethod(lua_State* L) {
    return *static_cast<Codec*>(lua_touserdata(L, lua_upvalueindex(1)));
}

// In a metamethod: respells the key as the struct does. Returns whether it names a field.
bool respell_key(lua_State* L) {
    luaL_checktype(L, 1, LUA_TTABLE);
    Codec& codec = codec_of_metamethod(L);
    const std::size_t number = lua_type(L, 2) == LUA_TSTRING ? field_number(L, codec, 2) : 0;
    if (number != 0) {
        push_anchored(L, codec.keys_anchor);
        lua_rawgeti(L, -1, static_cast<lua_Integer>(number));
        lua_replace(L, 2);
    }
    return number != 0;
}

int index_table(lua_State* L) {
    lua_settop(L, 2);
    const Codec& codec = codec_of_metamethod(L);
    if (!respell_key(L) && codec.methods != nullptr) {
        push_anchored(L, codec.methods_anchor);
        lua_replace(L, 1);
    }
    lua_settop(L, 2);
    lua_rawget(L, 1);
    return 1;
}

int assign_table(lua_State* L) {
    lua_settop(L, 3);
    respell_key(L);
    lua_settop(L, 3);
    if (push_memo(L, 1, memo::gaps) == LUA_TTABLE && lua_type(L, 2) == LUA_TSTRING) {
        lua_pushvalue(L, 2);
        lua_pushnil(L);
        lua_rawset(L, -3);
    }
    lua_settop(L, 3);
    lua_rawset(L, 1);
    return 0;
}

int suggest_method_of_table(lua_State* L) {
    base::Suggestions suggestions(check_text(L, 2));
    consider_struct_methods(L, *codec_of_metamethod(L).type, suggestions);
    push_text(L, suggestions.text());
    return 1;
}

// Takes the codec's metatable on top. A script can change that, so the closures are kept besides.
void register_metamethods(lua_State* L, Codec& codec) {
    const State& state = State::of(L);
    for (const bool is_newindex : {false, true}) {
        lua_getfield(L, -1, is_newindex ? "__newindex" : "__index");
        state.keep_top(L);
        state.tables->metamethods[lua_topointer(L, -1)] = {&codec, is_newindex};
        lua_pop(L, 1);
    }
}

// From the metatable below the top to the one on top.
void copy_geometry_keys(lua_State* L) {
    for (const char* key : geometry_keys) {
        lua_getfield(L, -2, key);
        lua_setfield(L, -2, key);
    }
}

void make_codec(lua_State* L, Codec& codec, const plan::Struct& type) {
    luaL_checkstack(L, slots_per_table, nullptr);
    codec.type = &type;
    std::vector<jit::lua_layout::Value> keys;
    lua_createtable(L, static_cast<int>(type.fields.size()), 0);
    for (const plan::Field& field : type.fields) {
        push_text(L, field.name);
        keys.push_back(jit::lua_layout::holds() ? jit::lua_layout::top_value(L) : jit::lua_layout::Value{});
        learn_spelling(L, codec, -1, keys.size());
        lua_rawseti(L, -2, static_cast<lua_Integer>(keys.size()));
    }
    codec.keys = std::move(keys);
    codec.keys_anchor = luaL_ref(L, LUA_REGISTRYINDEX);

    constexpr std::array<luaL_Reg, 4> methods{{{"__index", guarded<index_table>},
                                               {"__newindex", guarded<assign_table>},
                                               {UTHUNK_SUGGEST, guarded<suggest_method_of_table>},
                                               {}}};
    lua_createtable(L, 0, 4);
    lua_pushlightuserdata(L, &codec);
    luaL_setfuncs(L, methods.data(), 1);
    register_metamethods(L, codec);
    lua_pushlightuserdata(L, const_cast<plan::Struct*>(&type));
    lua_rawsetp(L, -2, &memo::structure);
    // Under the type's address: what the table does not show. An empty string stands for zeros.
    lua_pushliteral(L, "");
    lua_rawsetp(L, -2, &type);
    const void* metatable = lua_topointer(L, -1);
    codec.metatable_anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    codec.metatable = metatable;
}

Codec& unfinished_codec_of(lua_State* L, const plan::Struct& type) {
    const State& state = State::of(L);
    Codec& codec = state.tables->codecs[&type];
    if (codec.metatable == nullptr) {
        const CollectorPause pause(L); // a finalizer could ask for the same codec
        const plan::Struct* base = geometry_base(state, type);
        if (base != nullptr && base != &type) {
            unfinished_codec_of(L, *base);
        }
        make_codec(L, codec, type);
        if (base != nullptr) {
            state.tables->unfinished.push_back(&codec);
        }
    }
    return codec;
}

// A derived struct shares the operators and the methods of its base.
void add_maths(lua_State* L, Codec& codec) {
    const State& state = State::of(L);
    const Codec& base = state.tables->codecs.at(geometry_base(state, *codec.type));
    luaL_checkstack(L, slots_per_table, nullptr);
    if (&base == &codec) {
        push_geometry_methods(L, *codec.type);
    } else {
        push_anchored(L, base.metatable_anchor);
        push_anchored(L, codec.metatable_anchor);
        copy_geometry_keys(L);
        lua_pop(L, 2);
        push_anchored(L, base.methods_anchor);
    }
    const void* methods = lua_topointer(L, -1);
    codec.methods_anchor = luaL_ref(L, LUA_REGISTRYINDEX);
    codec.methods = methods;
}

// After an error, such as a lack of memory, the next use of any codec goes on from where this has stopped.
void finish_codecs(lua_State* L, std::vector<Codec*>& unfinished) {
    const CollectorPause pause(L); // a finalizer could come back here
    while (!unfinished.empty()) {
        Codec* codec = unfinished.front();
        add_maths(L, *codec);
        std::erase(unfinished, codec);
    }
}

Codec& codec_of(lua_State* L, const plan::Struct& type) {
    Codec& codec = unfinished_codec_of(L, type);
    if (auto& unfinished = State::of(L).tables->unfinished; !unfinished.empty()) {
        finish_codecs(L, unfinished);
    }
    return codec;
}

bool has_hidden_content(const plan::Struct& type, const std::byte* data) {
    int any = 0;
    for (std::size_t index = 0; index < type.hidden_bits.size(); ++index) {
        any |= type.hidden_bits[index] & static_cast<std::uint8_t>(data[index]);
    }
    return any != 0;
}

// Adds the field to the gaps of the metatable below the top.
void note_gap(lua_State* L, const plan::Field& field) {
    if (lua_rawgetp(L, -2, &memo::gaps) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, -4, &memo::gaps);
    }
    lua_pushboolean(L, 1);
    lua_setfield(L, -2, field.name.c_str());
    lua_pop(L, 1);
}

// With the table's metatable on top: pushes a copy of the struct, with everything cleared that the table
// gives back.
void push_remainder(lua_State* L, const plan::Type& type, const std::byte* data) {
    const View& kept = push_owned_copy(L, type, data);
    const bool is_loose = State::of(L).rules.has_loose_values;
    for (const plan::Field& field : type.structure->fields) {
        std::byte* value = kept.data + field.offset;
        const bool has_more = holds_more(field.type, value);
        const bool is_gap = has_more && shows_nil(field.type, value);
        if (is_gap && field.type.convertible()) {
            note_gap(L, field);
        } else if (!has_more || (is_loose && !is_gap && field.type.kind != plan::Kind::text)) {
            before_erase(home_of(kept), field.type, value);
            plan::reset(field.type, value);
        }
    }
}

} // namespace

jit::StructCodec& struct_codec(lua_State* L, const plan::Struct& type) {
    return codec_of(L, type);
}

const jit::StructCodec* finished_codec(const State& state, const plan::Struct& type) {
    const auto found = state.tables->codecs.find(&type);
    return found != state.tables->codecs.end() && found->second.metatable != nullptr &&
                   state.tables->unfinished.empty()
               ? &found->second
               : nullptr;
}

void push_unfinished_metatable(lua_State* L, const plan::Struct& type) {
    push_anchored(L, unfinished_codec_of(L, type).metatable_anchor);
}

void consider_struct_methods(lua_State* L, const plan::Struct& type, base::Suggestions& suggestions) {
    if (const Codec& codec = codec_of(L, type); codec.methods != nullptr) {
        push_anchored(L, codec.methods_anchor);
        for (lua_pushnil(L); lua_next(L, -2) != 0; lua_pop(L, 1)) {
            suggestions.consider(text_at(L, -2));
        }
        lua_pop(L, 1);
    }
}

bool push_struct_method(lua_State* L, const plan::Struct& type, std::string_view name) {
    const Codec& codec = codec_of(L, type);
    if (codec.methods == nullptr) {
        return false;
    }
    push_anchored(L, codec.methods_anchor);
    push_text(L, name);
    if (lua_rawget(L, -2) == LUA_TNIL) {
        lua_pop(L, 2);
        return false;
    }
    lua_remove(L, -2);
    return true;
}

CodecMetamethod find_codec_metamethod(const State& state, const void* closure) {
    const auto found = state.tables->metamethods.find(closure);
    return found != state.tables->metamethods.end() ? found->second : CodecMetamethod{};
}

const plan::Field* field_of_key(lua_State* L, jit::StructCodec& codec, int key) {
    const std::size_t number = field_number(L, static_cast<Codec&>(codec), key);
    return number != 0 ? &codec.type->fields[number - 1] : nullptr;
}

void open_tables(State& state) {
    state.tables = std::make_shared<Tables>();
}

void push_empty_table(lua_State* L, const jit::StructCodec* codec, const std::byte* data,
                      const plan::Type* type) {
    const plan::Struct& structure = *codec->type;
    luaL_checkstack(L, slots_per_table, nullptr);
    lua_createtable(L, 0, static_cast<int>(structure.fields.size()));
    push_anchored(L, static_cast<const Codec*>(codec)->metatable_anchor);
    if (structure.has_opaque_state || has_hidden_content(structure, data)) {
        lua_createtable(L, 0, 4);
        lua_pushlightuserdata(L, const_cast<plan::Struct*>(&structure));
        lua_rawsetp(L, -2, &memo::structure);
        for (const char* method : {"__index", "__newindex"}) {
            lua_getfield(L, -2, method);
            lua_setfield(L, -2, method);
        }
        if (codec->methods != nullptr) {
            copy_geometry_keys(L);
            lua_getfield(L, -2, UTHUNK_SUGGEST);
            lua_setfield(L, -2, UTHUNK_SUGGEST);
        }
        structure.has_opaque_state ? push_remainder(L, *type, data)
                                   : push_text(L, {reinterpret_cast<const char*>(data), structure.size});
        lua_rawsetp(L, -2, &structure);
        lua_replace(L, -2);
    }
    lua_setmetatable(L, -2);
}

void restore_hidden(lua_State* L, int index, const plan::Type& type, std::byte* data) {
    const plan::Struct& structure = *type.structure;
    if ((structure.hidden_bits.empty() && !structure.has_opaque_state) || lua_getmetatable(L, index) == 0) {
        return;
    }
    if (lua_rawgetp(L, -1, &structure) == LUA_TSTRING && !structure.has_opaque_state) {
        const std::string_view saved = text_at(L, -1);
        for (std::size_t offset = 0; offset < structure.size; ++offset) {
            const std::byte hidden{structure.hidden_bits[offset]};
            const auto kept = static_cast<std::byte>(offset < saved.size() ? saved[offset] : 0);
            data[offset] = (data[offset] & ~hidden) | (kept & hidden);
        }
    } else if (const View* remainder = test_view(L, -1); remainder != nullptr && is_current(*remainder)) {
        before_read(home_of(*remainder), type, remainder->data);
        plan::copy(type, data, remainder->data);
    }
    lua_pop(L, 2);
}

void push_table(lua_State* L, const plan::Type& type, const std::byte* data) {
    const Codec& codec = codec_of(L, *type.structure);
    push_empty_table(L, &codec, data, &type);
    push_anchored(L, codec.keys_anchor);
    lua_Integer number = 0;
    for (const plan::Field& field : type.structure->fields) {
        ++number;
        if (field.type.convertible()) {
            lua_rawgeti(L, -1, number);
            push_copy(L, field.type, data + field.offset);
            lua_rawset(L, -4);
        }
    }
    lua_pop(L, 1);
}

void CodecCode::install(jit::TableCodec& codec, jit::Assembly read, jit::Assembly push) {
    reader = jit::Code(std::move(read));
    pusher = reader ? jit::Code(std::move(push)) : jit::Code();
    codec.read = reader.entry<decltype(codec.read)>();
    codec.push = pusher.entry<decltype(codec.push)>();
}

bool compile_codecs(lua_State* L, const plan::Type& type) {
    if (plan::is_sequence(type.kind)) {
        return compile_codecs(L, *type.element) && sequence_codec(L, type).push != nullptr;
    }
    if (type.kind != plan::Kind::structure) {
        return true;
    }
    Codec& codec = codec_of(L, *type.structure);
    const auto compiles_field = [&](const plan::Field& field) { return compile_codecs(L, field.type); };
    if (codec.push == nullptr && std::ranges::all_of(codec.type->fields, compiles_field)) {
        const jit::LuaWorld& world = State::of(L).world;
        codec.code.install(codec, jit::assemble_table_reader(world, codec),
                           jit::assemble_table_pusher(world, codec));
    }
    return codec.push != nullptr;
}

const jit::TableCodec* compiled_codec(lua_State* L, const plan::Type& type) {
    return type.kind == plan::Kind::structure ? &State::of(L).tables->codecs.at(type.structure)
                                              : &sequence_codec(L, type);
}

} // namespace uthunk::lua
