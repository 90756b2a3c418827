// Fields and elements. The first use of each also gives it accessors, with which the stubs take over.

#include "ffi/convert.hpp"
#include "ffi/functions.hpp"

namespace uthunk::ffi {
namespace {

// Method names are worth remembering, but a struct may also be indexed with any number of other strings.
constexpr std::size_t max_remembered_misses = 256;

// Where a key leads. Without a type, nowhere.
struct Place {
    Type* type = nullptr;
    std::byte* address = nullptr;
    const Field* bit_field = nullptr;
    bool is_read_only = false;
};

void give_accessors(World& world, jit::CAccess& access, Type* type) {
    const bool is_plain = type->is_number() && !type->is_wide_boolean();
    const CKind written = type->storage();
    const CKind read = is_plain && !is_boxed(type) ? written : CKind::block;
    access.type = type;
    access.get = world.stub(world.getters[static_cast<std::size_t>(read)],
                            [&] { return jit::assemble_c_getter(helpers, read); });
    if (is_plain && (type->qualifiers & is_const) == 0) {
        access.set = world.stub(world.setters[static_cast<std::size_t>(written)],
                                [&] { return jit::assemble_c_setter(world, helpers, written); });
    }
}

// The key is at 2. The result is good until the next call.
Member* find_member(World& world, lua_State* L, Type* owner) {
    const auto key = reinterpret_cast<std::uint64_t>(lua_topointer(L, 2));
    if (const void* known = owner->members != nullptr ? owner->members->find(key) : nullptr) {
        return static_cast<Member*>(const_cast<void*>(known));
    }
    if (owner->size() == unknown) {
        return nullptr;
    }
    const std::string_view name = text_at(L, 2);
    const auto found = owner->record->named_fields.find(name);
    Members& members = world.members[owner];
    owner->members = &members.by_key;
    Member member;
    if (found != owner->record->named_fields.end()) {
        member.field = &found->second;
        member.step = member.field->offset;
        // As in LuaJIT, a reference to a struct or array in a constant struct is not itself constant.
        Type* type = member.field->type;
        member.type = type->is_aggregate() ? type : world.types.qualified(type, owner->qualifiers);
    } else if (++members.misses > max_remembered_misses) {
        return nullptr;
    }
    if (name.size() > jit::lua_layout::max_short_string) {
        // Equal long strings need not share an address, so the field's own stands in.
        const auto stand_in = reinterpret_cast<std::uint64_t>(member.field);
        if (member.field != nullptr && members.by_key.find(stand_in) == nullptr) {
            members.by_key.insert(stand_in, &members.all.emplace_back(member));
        }
        return static_cast<Member*>(const_cast<void*>(members.by_key.find(stand_in)));
    }
    anchor(L, 2);
    members.by_key.insert(key, &members.all.emplace_back(member));
    return &members.all.back();
}

Place locate_field(World& world, lua_State* L, CData& cdata) {
    Value value = value_of(cdata);
    if (value.type->kind == Kind::complex) {
        const std::string_view name = text_at(L, 2);
        Type* part = value.type->target;
        return name == "re" || name == "im"
                   ? Place{part, value.data + (name == "im" ? part->size() : 0), nullptr, true}
                   : Place{};
    }
    const bool is_direct = cdata.type->points_to != nullptr;
    if (value.type->kind == Kind::pointer) {
        value = {value.type->target, load_pointer(value.type, value.data)};
    }
    Member* member = value.type->kind == Kind::record ? find_member(world, L, value.type) : nullptr;
    if (member == nullptr || member->field == nullptr) {
        return {};
    }
    auto* type = static_cast<Type*>(member->type);
    const bool is_bit_field = member->field->bits != 0;
    if (world.uses_stubs && is_direct && !is_bit_field) {
        cdata.type->members = value.type->members;
        if (member->get == nullptr) {
            give_accessors(world, *member, type);
        }
    }
    return {type, offset_by(value.data, member->step, 1), is_bit_field ? member->field : nullptr,
            (value.type->qualifiers & is_const) != 0};
}

Place locate_element(World& world, CData& cdata, std::int64_t index) {
    const Value value = value_of(cdata);
    const Kind kind = value.type->kind;
    Type* element = value.type->target;
    if (kind == Kind::complex || kind == Kind::vector) {
        return {element, offset_by(value.data, index & (value.type->count - 1), element->size()), nullptr,
                true};
    }
    if (kind != Kind::pointer && kind != Kind::array) {
        return {};
    }
    if (element->size() == unknown) {
        fail("size of C type is unknown or too large: '{}'", describe(element));
    }
    if (world.uses_stubs && cdata.type->points_to != nullptr && cdata.type->element.get == nullptr) {
        cdata.type->element.step = element->size();
        give_accessors(world, cdata.type->element, element);
    }
    return {element, offset_by(kind == Kind::pointer ? load_pointer(value.type, value.data) : value.data,
                               index, element->size())};
}

Place locate(World& world, lua_State* L, CData& cdata) {
    if (lua_type(L, 2) == LUA_TSTRING) {
        return locate_field(world, L, cdata);
    }
    const std::optional<Number> index = to_number(world, L, 2);
    return index ? locate_element(world, cdata, static_cast<std::int64_t>(index->integer())) : Place{};
}

// What a pointer's or a ctype's members belong to.
Type* owner_of(const CData& cdata) {
    Type* type = type_of(cdata)->referent();
    return type->kind == Kind::pointer ? type->target : type;
}

bool is_constant_struct(const CData& cdata) {
    const Type* owner = owner_of(cdata);
    return owner->kind == Kind::record && (owner->qualifiers & is_const) != 0;
}

const Constant* find_constant(lua_State* L, const CData& cdata) {
    const Record* record = owner_of(cdata)->record;
    if (record == nullptr || record->constants.empty() || lua_type(L, 2) != LUA_TSTRING) {
        return nullptr;
    }
    const auto found = record->constants.find(text_at(L, 2));
    return found != record->constants.end() ? &found->second : nullptr;
}

[[noreturn]] void fail_key(const World& world, lua_State* L, const CData& cdata) {
    Type* owner = owner_of(cdata);
    const std::string name =
        describe(owner->kind == Kind::record ? owner->plain : type_of(cdata)->referent());
    if (lua_type(L, 2) == LUA_TSTRING) {
        fail("'{}' has no member named '{}'", name, text_at(L, 2));
    }
    fail("'{}' cannot be indexed with '{}'", name, describe_value(world, L, 2));
}

} // namespace

int index_cdata(World& world, lua_State* L) {
    CData& cdata = check_cdata(world, L, 1);
    const Place place = locate(world, L, cdata);
    if (place.type != nullptr) {
        place.bit_field != nullptr ? push_bits(L, *place.bit_field, place.address)
                                   : push_value(L, place.type, place.address);
        return 1;
    }
    if (const Constant* constant = find_constant(L, cdata)) {
        push_constant(world, L, *constant);
        return 1;
    }
    if (cdata.ctype()->kind == Kind::pointer && cdata.ctype()->target->kind == Kind::function) {
        push_anchored(L, world.callback_methods_anchor);
    } else if (!push_metamethod(L, type_of(cdata), "__index")) {
        fail_key(world, L, cdata);
    } else if (lua_type(L, -1) == LUA_TFUNCTION) {
        return forward(L);
    }
    lua_pushvalue(L, 2);
    if (lua_gettable(L, -2) == LUA_TNIL) {
        fail_key(world, L, cdata);
    }
    return 1;
}

int assign_cdata(World& world, lua_State* L) {
    CData& cdata = check_cdata(world, L, 1);
    Place place = locate(world, L, cdata);
    if (place.type != nullptr && place.type->kind == Kind::reference) {
        place = {place.type->target, load<std::byte*>(place.address)};
        if (place.address == nullptr) {
            fail("attempt to write through a null reference");
        }
    }
    if (place.type != nullptr ? place.is_read_only || place.type->is_read_only()
                              : find_constant(L, cdata) != nullptr || is_constant_struct(cdata)) {
        fail("attempt to write to constant location");
    }
    if (place.type != nullptr) {
        place.bit_field != nullptr ? store_bits(L, 3, *place.bit_field, place.address)
                                   : store(L, 3, place.type, place.address);
        return 0;
    }
    if (!push_metamethod(L, type_of(cdata), "__newindex")) {
        fail_key(world, L, cdata);
    }
    if (lua_type(L, -1) == LUA_TFUNCTION) {
        return forward(L);
    }
    lua_pushvalue(L, 2);
    lua_pushvalue(L, 3);
    lua_settable(L, -3);
    return 0;
}

} // namespace uthunk::ffi
