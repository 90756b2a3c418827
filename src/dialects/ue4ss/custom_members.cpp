// Members at offsets that a mod gives.

#include "dialects/ue4ss/dialect.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "lua/core/objects.hpp"
#include "lua/values/drafts.hpp"
#include "os/memory.hpp"
#include "plan/describe.hpp"

#include <map>

namespace uthunk::ue4ss {
namespace {

using engine::load;
using engine::Object;
using plan::Kind;

// Takes a kind with its size, as "integer4" or "object8", or an array of one, as "[]object8".
const plan::Type& custom_type(std::string_view name) {
    static auto& types = *new std::map<std::string, plan::Type, std::less<>>;
    if (const auto known = types.find(name); known != types.end()) {
        return known->second;
    }
    plan::Type type;
    type.name = name;
    type.starts_zero = true;
    if (name == "text" || name == "[]string16") {
        // Only a property can copy and free these, so they borrow one.
        const char* lender =
            name == "text" ? "KismetTextLibrary.Conv_StringToText" : "KismetStringLibrary.ParseIntoArray";
        const auto result = plan::outline_of(engine::find_function(lender))->result;
        if (!result) {
            fail("{} has no result in this game", lender);
        }
        type = result->type;
    } else if (name.starts_with("[]")) {
        type.kind = Kind::array;
        type.size = sizeof(engine::TArray);
        type.element = std::make_shared<const plan::Type>(custom_type(name.substr(2)));
    } else {
        const std::map<std::string_view, Kind> kinds{
            {"integer", Kind::signed_integer}, {"unsigned", Kind::unsigned_integer},
            {"float", Kind::float32},          {"double", Kind::float64},
            {"boolean", Kind::boolean},        {"object", Kind::object},
            {"weak", Kind::weak_object},       {"name", Kind::name},
            {"string", Kind::string}};
        const std::size_t digits = name.find_first_of("0123456789");
        type.kind = kinds.at(name.substr(0, digits));
        type.size =
            static_cast<std::uint32_t>(type.kind == Kind::name ? engine::layout().names.size
                                                               : std::stoi(std::string(name.substr(digits))));
        type.plain = type.kind != Kind::string;
        type.mask = 0xFF;
        type.true_bits = 1;
    }
    return types.emplace(name, std::move(type)).first->second;
}

bool is_mapped(const std::byte* address) {
    std::byte ignored{};
    return os::try_read(reinterpret_cast<std::uintptr_t>(address), &ignored, 1);
}

// A wrong offset is the usual mistake. Each use checks, so a long array has only its ends looked at.
bool could_be(const plan::Type& type, const std::byte* value) {
    if (type.kind == Kind::object) {
        return load<void*>(value) == nullptr || engine::object_if_any(load<void*>(value));
    }
    if (type.kind == Kind::name) {
        return engine::is_readable(engine::load_name(value));
    }
    if (type.kind == Kind::text) {
        const auto* data = load<const std::byte*>(value);
        return is_mapped(data) && is_mapped(data + 7) && is_mapped(load<const std::byte*>(data));
    }
    if (type.kind != Kind::array && type.kind != Kind::string) {
        return true;
    }
    const auto array = load<engine::TArray>(value);
    const std::ptrdiff_t stride = type.element ? type.element->size : 2;
    if (array.count < 0 || array.count > array.capacity || (array.data == nullptr) != (array.capacity == 0)) {
        return false;
    }
    if (array.data != nullptr &&
        !(is_mapped(array.data) && is_mapped(array.data + array.capacity * stride - 1))) {
        return false;
    }
    return !type.element || array.count == 0 ||
           (is_mapped(array.data + array.count * stride - 1) && could_be(*type.element, array.data) &&
            could_be(*type.element, array.data + (array.count - 1) * stride));
}

// has_custom_properties([true]) spares each miss of a member a question to the manager, until a mod has one.
int has_custom_properties(lua_State* L) {
    static bool has_any = false;
    has_any = has_any || lua_toboolean(L, 1) != 0;
    lua_pushboolean(L, has_any ? 1 : 0);
    return 1;
}

// raw_member(object or struct reference, offset, type [, value]) reads, or with a value writes.
int raw_member(lua_State* L) {
    const lua::View* view = lua::test_view(L, 1);
    const Object object = view != nullptr ? Object() : lua::check_object(L, 1);
    const std::uint32_t size = object ? object.type().size() : view->value_type->size;
    const auto owner = [&] { return object ? object.full_name() : view->value_type->name; };
    const lua_Integer offset = lua::check_integer(L, 2);
    const plan::Type& type = custom_type(lua::check_text(L, 3));
    if (offset < 0 || offset > lua_Integer{size} - type.size) {
        fail("offset {} is outside {}, which has {} bytes", offset, owner(), size);
    }
    std::byte* value = (object ? object.address() : lua::read_view(*view)) + offset;
    if (!could_be(type, value)) {
        fail("there is no such {} at offset {:#x} of {}, so the offset may be that of another version",
             plan::row_of(type.kind).name, offset, owner());
    }
    if (lua_gettop(L) > 3) {
        lua::assign(L, 4, type, value);
        return 0;
    }
    plan::is_live(type.kind) ? void(lua::push_view(L, type, value, lua::check_reference(L, 1)))
                             : lua::push_copy(L, type, value);
    return 1;
}

} // namespace

void add_custom_member_functions(lua_State* L) {
    lua::set_functions(
        L, {{"has_custom_properties", has_custom_properties}, {"raw_member", lua::guarded<raw_member>}});
}

} // namespace uthunk::ue4ss
