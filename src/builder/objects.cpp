#include "builder/objects.hpp"

#include "base/log.hpp"
#include "builder/permanent.hpp"
#include "builder/strategy.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"

#include <algorithm>
#include <unordered_map>

namespace uthunk::builder {
namespace {

using engine::Cast;
using engine::Object;

// By serial number.
std::unordered_map<std::int32_t, std::size_t>& keep_counts() {
    static auto& counts = *new std::unordered_map<std::int32_t, std::size_t>;
    return counts;
}

void check_pattern(engine::Class type, Object pattern) {
    if (pattern && !type.derives_from(pattern.type())) {
        fail("its template is a {}, which {} does not derive from", pattern.type().name(), type.name());
    }
}

void check_plain_class(engine::Class type) {
    constexpr std::uint64_t reflection = bit(Cast::structure) | bit(Cast::enumeration) | bit(Cast::property);
    if ((type.cast_flags() & reflection) != 0) {
        fail("an empty {} would stop the game", type.name());
    }
}

} // namespace

const Strategy& strategy() {
    return engine::layout().major == 3 ? ue3_strategy() : ue4_strategy();
}

const ObjectFlags& object_flags() {
    return strategy().object_flags();
}

std::string creation_obstacle() {
    try {
        strategy().require_objects();
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

Object outer_for(const NewObject& request) {
    const bool is_package = (request.type.cast_flags() & bit(Cast::package)) != 0;
    return request.outer || is_package ? request.outer : transient_package();
}

Object new_object(const NewObject& request) {
    strategy().require_objects();
    check_plain_class(request.type);
    check_pattern(request.type, request.pattern);
    const ObjectFlags& known = object_flags();
    const std::uint64_t unknown = request.flags & ~(known.is_public | known.standalone | known.transient |
                                                    known.archetype | known.root_set);
    if (unknown != 0) {
        fail("the flags {:#x} are not among Public, Standalone, Transient, Archetype and RootSet", unknown);
    }
    const Object outer = outer_for(request);
    strategy().check_instance(request.type, outer);
    engine::FName name;
    if (!request.name.empty()) {
        check_name(request.name);
        if (const Object existing = request.is_name_free ? Object() : find_child(outer, request.name)) {
            fail("{} already exists", existing.full_name());
        }
        name = engine::make_name(request.name);
    }
    return strategy().construct({request.type, outer, name, request.flags, request.pattern});
}

Object new_part(engine::Class type, Object outer, engine::FName name, Object pattern) {
    const std::uint64_t flags = outer.is_template() ? object_flags().archetype | object_flags().is_public : 0;
    return strategy().construct({type, outer, name, flags, pattern});
}

void reset_object(Object object, Object pattern) {
    check_plain_class(object.type());
    check_pattern(object.type(), pattern);
    keep_contents_alive(object);
    // An object's own parts stay its own.
    constexpr std::uint64_t instanced = CPF_InstancedReference | CPF_ContainsInstancedReference;
    for (engine::Struct type = object.type(); type.super(); type = type.super()) {
        const Object source =
            pattern && pattern.type().derives_from(type) ? pattern : object.type().default_object();
        for (auto property = type.first_property(); source && property; property = property.next()) {
            if ((property.flags() & (instanced | CPF_DuplicateTransient)) == 0 &&
                !property.is(Cast::sparse_delegate)) {
                property.copy(object.address() + property.offset(), source.address() + property.offset(),
                              property.array_dim());
            }
        }
    }
}

Object find_child(Object outer, std::string_view name) {
    for (std::int32_t index = 0, count = engine::object_count(); index < count; ++index) {
        if (const Object object = engine::object_at(index);
            object && object.outer() == outer && engine::name_equals(object.fname(), name)) {
            return object;
        }
    }
    return {};
}

Object transient_package() {
    static const Object found = package(strategy().transient_package());
    return found;
}

Object package(std::string_view name) {
    // Each new type asks for its package, and a search reads every object.
    static engine::Handle last;
    if (last.object != nullptr && engine::exists(last) && !Object(last.object).outer() &&
        engine::name_equals(Object(last.object).fname(), name)) {
        return Object(last.object);
    }
    Object found = find_child({}, name);
    found = found ? found
                  : new_object({.type = engine::core_class("Package"),
                                .name = std::string(name.empty() ? "None" : name),
                                .flags = object_flags().is_public | object_flags().root_set});
    last = found.handle();
    return found;
}

void keep(Object object) {
    const std::int32_t serial = object.handle().serial;
    if (!keep_counts().contains(serial)) {
        strategy().set_kept(object, true);
    }
    ++keep_counts()[serial];
}

void let_go(Object object) {
    const auto entry = keep_counts().find(object.handle().serial);
    if (entry != keep_counts().end() && --entry->second == 0) {
        keep_counts().erase(entry);
        strategy().set_kept(object, false);
    }
}

Object package_without(std::string_view name, std::string_view child) {
    Object found = package(name);
    for (int number = 2; const Object earlier = find_child(found, child); ++number) {
        supersede(earlier);
        found = package(fmt::format("{}_{}", name, number));
    }
    return found;
}

void supersede(Object type) {
    std::vector<Object> objects{type};
    if (type.is(Cast::structure)) {
        std::ranges::copy(engine::Struct(type).own_functions(), std::back_inserter(objects));
    }
    for (const Object object : objects) {
        object.add_flags(engine::object_flag::newer_version_exists);
    }
}

void store_param_summary(engine::Function function, int offset, const Members& params) {
    constexpr std::uint32_t no_result = 0xFFFF;
    const bool returns = !params.list.empty() && (params.list.back().description.flags & CPF_ReturnParm) != 0;
    const int size_offset = (offset + 2) / 2 * 2;
    engine::store(function.address(), offset, static_cast<std::uint8_t>(params.list.size()));
    engine::store(function.address(), size_offset, static_cast<std::uint16_t>(params.end));
    engine::store(function.address(), size_offset + 2,
                  static_cast<std::uint16_t>(returns ? params.list.back().offset : no_result));
}

void add_child(engine::Struct type, Object child) {
    const int children = engine::layout().structure.children;
    engine::store(child.address(), engine::layout().object.next,
                  engine::load<void*>(type.address(), children));
    engine::store(type.address(), children, child.address());
}

} // namespace uthunk::builder
