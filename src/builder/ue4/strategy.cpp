#include "builder/strategy.hpp"

#include "base/log.hpp"
#include "builder/references.hpp"
#include "builder/ue4/places.hpp"
#include "builder/ue4/properties.hpp"
#include "builder/ue4/token_streams.hpp"
#include "engine/collection.hpp"
#include "engine/features.hpp"
#include "engine/lookup.hpp"
#include "engine/names.hpp"
#include "engine/sets.hpp"

#include <array>

namespace uthunk::builder {
namespace {

using engine::Cast;
using engine::layout;
using engine::Object;
using engine::store;

void* construction() {
    engine::require(engine::Feature::new_objects);
    return engine::current().construct_object;
}

// FStaticConstructObjectParameters, whose tail differs between versions and may be zero.
void* construct_from_struct(const Construction& request) {
    alignas(16) std::array<std::byte, 0x100> parameters{};
    store(parameters.data(), 0, request.type.address());
    store(parameters.data(), 8, request.outer.address());
    engine::store_name(&parameters[0x10], request.name);
    store(parameters.data(), 0x10 + layout().names.size, static_cast<std::uint32_t>(request.flags));
    store(parameters.data(), 0x28, request.pattern.address());
    return reinterpret_cast<void* (*)(const void*)>(construction())(parameters.data());
}

// The name goes by value, so its size decides how.
template <std::size_t name_words>
void* construct_from_arguments(const Construction& request) {
    using Name = std::array<std::uint32_t, name_words>;
    using Construct = void* (*)(void*, void*, Name, std::uint32_t, std::int32_t, void*, bool, void*, bool);
    std::array<std::uint32_t, 3> name{};
    engine::store_name(name.data(), request.name);
    return reinterpret_cast<Construct>(construction())(
        request.type.address(), request.outer.address(), engine::load<Name>(name.data()),
        static_cast<std::uint32_t>(request.flags), 0, request.pattern.address(), false, nullptr, false);
}

engine::Set map_at(Object type, int offset) {
    const ue4::FunctionPlaces& places = ue4::function_places();
    return {type.address() + offset, places.map_layout, places.map_key};
}

// A cache may remember a miss, or the function that is now overridden.
void forget_cached(Object type, const void* name) {
    engine::Set cache = map_at(type, ue4::function_places().function_cache);
    if (const std::int32_t slot = cache.find(name); slot != engine::Set::none) {
        cache.remove(slot);
    }
}

class Ue4Strategy final : public Strategy {
public:
    [[nodiscard]] const ObjectFlags& object_flags() const override {
        static constexpr ObjectFlags flags{RF_Public, RF_Standalone, RF_Transient, RF_ArchetypeObject,
                                           RF_MarkAsRootSet};
        return flags;
    }

    [[nodiscard]] std::string_view transient_package() const override { return "/Engine/Transient"; }

    void require_objects() const override { construction(); }

    void require_functions() const override { ue4::function_places(); }

    void require_types() const override {
        require_functions();
        ue4::class_places();
    }

    void check_instance(engine::Class type, Object outer) const override {
        // A plain UserWidget is whole, and published mods make one to show text.
        if ((type.class_flags() & CLASS_Abstract) != 0 && type.path() != "/Script/UMG.UserWidget") {
            fail("the class is abstract");
        }
        require_objects();
        const engine::Class within(Object(engine::load<void*>(type.address(), layout().building.within)));
        if (!within) {
            fail("the class is not loaded yet");
        }
        if (outer && (type.cast_flags() & bit(Cast::package)) != 0) {
            fail("a package has no outer");
        }
        if (outer && !outer.type().derives_from(within)) {
            fail("its outer must be a {}", within.name());
        }
    }

    [[nodiscard]] Object construct(const Construction& request) const override {
        return Object(layout().building.construction_takes_struct ? construct_from_struct(request)
                      : layout().names.preserves_case()           ? construct_from_arguments<3>(request)
                                                                  : construct_from_arguments<2>(request));
    }

    // From 5.4 only the engine can root an object that exists.
    void set_kept(Object object, bool kept) const override { show_to_collector(object, kept); }

    // The class's default object would not do, since it is permanent.
    void make_sentinel(std::string_view name) const override {
        static const void* sentinel = nullptr;
        const engine::Class type = object_referencer();
        require_objects();
        ue4::set_trace_callback(type, [](void* object, void* /*collector*/) {
            if (object == sentinel) {
                engine::spare_objects_if_in_use(Object(object));
            }
        });
        sentinel = construct({type, builder::transient_package(), engine::make_name(name),
                              RF_Transient | RF_MarkAsRootSet})
                       .address();
    }

    [[nodiscard]] Measure measure(const TypeDescription& type) const override { return ue4::measure(type); }

    [[nodiscard]] engine::Function make_function(Object outer, const FunctionDescription& description,
                                                 const Members& params,
                                                 engine::Function overridden) const override {
        const bool is_signature = (description.flags & FUNC_Delegate) != 0;
        const engine::Function function(
            construct({engine::core_class(is_signature ? "DelegateFunction" : "Function"), outer,
                       engine::make_name(description.name), description.object_flags | RF_MarkAsRootSet}));
        ue4::link(function, overridden, params);
        if (!is_signature) {
            ue4::resolve_later_class(engine::Class(outer));
        }
        store(function.address(), layout().function.flags, description.flags);
        store_param_summary(function, ue4::function_places().param_count, params);
        return function;
    }

    void publish(engine::Function function, bool has_subclasses) const override {
        const ue4::FunctionPlaces& places = ue4::function_places();
        const std::byte* name = function.address() + layout().object.name;
        engine::Set map = map_at(function.owner(), places.function_map);
        std::byte* element = map.element(map.add(name));
        engine::store_name(element, function.fname());
        store(element, places.map_value, function.address());
        add_child(function.owner(), function);
        forget_cached(function.owner(), name);
        for (std::int32_t index = 0, count = has_subclasses ? engine::object_count() : 0; index < count;
             ++index) {
            if (const Object object = engine::live_object_at(index);
                object && object.is(Cast::class_object) && !object.is_template()) {
                forget_cached(object, name);
            }
        }
    }
};

} // namespace

const Strategy& ue4_strategy() {
    static const Ue4Strategy instance;
    return instance;
}

} // namespace uthunk::builder
