// From the descriptions of the C ABI to the builder's.

#include "api/table.hpp"
#include "builder/kinds.hpp"
#include "builder/placement.hpp"
#include "builder/types.hpp"
#include "engine/lookup.hpp"
#include "plan/describe.hpp"

#include <array>
#include <bit>
#include <span>

namespace uthunk::api {
namespace {

using engine::Cast;

class NativeBody final : public builder::Body {
public:
    NativeBody(const Client& client, const uthunk_body& body)
        : Body(client.name), body_(body),
          params_(body.signature.params, body.signature.params + body.signature.count) {
        direct = {reinterpret_cast<const void*>(body.direct), body.data};
        body_.signature.params = params_.data();
    }

    void check(const plan::Function& function) const override {
        if (body_.exec == nullptr) {
            check_signature(function, body_.signature);
        }
    }

    void run(const builder::Call& call) override {
        narrow_bools(call.function, reinterpret_cast<void* const*>(call.arguments), call.result);
        body_.generic(body_.data, call.self, reinterpret_cast<void* const*>(call.arguments), call.result);
    }

    bool run_exec(const plan::Function& function, void* context, void* frame, void* result) override {
        if (body_.exec != nullptr) {
            api::run_exec(body_, function, context, frame, result);
        }
        return body_.exec != nullptr;
    }

private:
    uthunk_body body_;
    std::vector<uthunk_value> params_;
};

std::unique_ptr<builder::Body> body_of(const Client& client, const uthunk_body& body) {
    return body.exec != nullptr || body.generic != nullptr ? std::make_unique<NativeBody>(client, body)
                                                           : nullptr;
}

builder::TypeDescription type_of(const uthunk_property& property, std::string_view own_class) {
    builder::TypeDescription type{static_cast<builder::Kind>(property.kind)};
    if (property.target_name != nullptr && *property.target_name == '\0') {
        fail("its callback gave no type");
    }
    if (property.target_name != nullptr) {
        type = builder::parse_type(
            fmt::format("{}<{}>", builder::info_of(type.kind).keyword, property.target_name), own_class);
    } else if (property.target != nullptr) {
        type.target = live_object(property.target);
    }
    for (const uthunk_property& inner : std::span(property.inner, property.inner_count)) {
        type.inner.push_back(type_of(inner, own_class));
    }
    return type;
}

builder::PropertyDescription describe(const uthunk_property& property, std::string_view own_class) {
    try {
        return {property.name,
                type_of(property, own_class),
                property.flags,
                property.offset >= 0 ? std::optional(static_cast<std::uint32_t>(property.offset))
                                     : std::nullopt,
                property.array_dim,
                property.bit,
                property.object_flags};
    } catch (const Error& error) {
        fail("property '{}': {}", property.name, error.what());
    }
}

builder::PropertyDescription infer(std::string name, uthunk_value value, std::uint64_t flags) {
    constexpr std::array integers{builder::Kind::Int8,   builder::Kind::Int16, builder::Kind::Int,
                                  builder::Kind::Int64,  builder::Kind::Byte,  builder::Kind::UInt16,
                                  builder::Kind::UInt32, builder::Kind::UInt64};
    constexpr std::array others{builder::Kind::Bool, builder::Kind::Object, builder::Kind::Str,
                                builder::Kind::Name, builder::Kind::Text};
    if (value.kind == UTHUNK_VOID || value.kind > UTHUNK_TEXT) {
        fail("property '{}': C++ does not say which struct it is, so add the parameters with param()", name);
    }
    const auto width = static_cast<std::size_t>(std::countr_zero(value.size)) % 4;
    const builder::TypeDescription type{
        value.kind >= UTHUNK_BOOL       ? others[value.kind - std::size_t{UTHUNK_BOOL}]
        : value.kind == UTHUNK_FLOATING ? (value.size == 4 ? builder::Kind::Float : builder::Kind::Double)
                                        : integers[width + (value.kind == UTHUNK_UNSIGNED ? 4 : 0)]};
    return {std::move(name),
            value.is_array != 0 ? builder::TypeDescription{.kind = builder::Kind::Array, .inner = {type}}
                                : type,
            flags | (value.is_output != 0 ? builder::output_flags : 0)};
}

builder::FunctionDescription describe(const uthunk_function& function, std::string_view own_class = {},
                                      engine::Function overridden = {}) {
    builder::FunctionDescription description{function.name, {}, function.flags, function.object_flags};
    for (const uthunk_property& param : std::span(function.params, function.param_count)) {
        description.params.push_back(describe(param, own_class));
    }
    if (overridden) {
        builder::FunctionDescription inherited = builder::describe(overridden);
        description.flags = inherited.flags;
        description.params = description.params.empty() ? std::move(inherited.params) : description.params;
    } else if (const uthunk_signature& signature = function.body.signature; description.params.empty()) {
        for (std::size_t index = 0; index < signature.count; ++index) {
            description.params.push_back(infer(fmt::format("Arg{}", index + 1), signature.params[index], 0));
        }
        if (signature.result.kind != UTHUNK_VOID) {
            description.params.push_back(infer("ReturnValue", signature.result, builder::result_flags));
        }
    }
    return description;
}

void describe(const uthunk_type& type, builder::StructDescription& description, std::string_view own_class) {
    description.name = type.name;
    description.package = type.package != nullptr ? type.package : builder::default_package;
    description.parent = engine::Struct(
        type.parent != nullptr ? live_object(type.parent, Cast::structure, "a type") : engine::Object());
    description.size = type.size;
    description.alignment = type.alignment;
    for (const uthunk_property& property : std::span(type.properties, type.property_count)) {
        description.properties.push_back(describe(property, own_class));
    }
}

void measure(const uthunk_property* property, std::uint32_t* size) {
    *size = builder::measure(describe(*property, {})).size;
}

void make_function(const uthunk_api* table, void* owner, const uthunk_function* function, void** made) {
    Client& client = Client::of(table);
    const engine::Function built =
        builder::make_function(engine::Class(live_object(owner, Cast::class_object, "a class")),
                               describe(*function), body_of(client, function->body));
    client.undo.emplace_back([built] { builder::set_body(built, nullptr); });
    *made = built.address();
}

void attach_function(void* function) {
    builder::publish(engine::Function(live_object(function, Cast::function, "a function")));
}

void make_signature(const uthunk_function* function, int multicast, void** made) {
    *made = builder::define_signature(describe(*function), multicast != 0).address();
}

builder::Lifecycle lifecycle_of(const uthunk_type& type) {
    builder::Lifecycle lifecycle;
    if (type.construct != nullptr) {
        lifecycle.construct = std::bind_front(type.construct, type.data);
    }
    if (type.destruct != nullptr) {
        lifecycle.destruct = std::bind_front(type.destruct, type.data);
    }
    if (type.references != nullptr) {
        lifecycle.references = [collect = type.references,
                                data = type.data](void* object, std::function<void(void**)> visit) {
            collect(
                data, object,
                [](void* visitor, void** pointer) { (*static_cast<decltype(visit)*>(visitor))(pointer); },
                &visit);
        };
    }
    return lifecycle;
}

void make_class(const uthunk_api* table, const uthunk_type* type, void** made) {
    Client& client = Client::of(table);
    builder::ClassDescription description;
    describe(*type, description, type->name);
    if (!description.parent) {
        description.parent =
            engine::core_class((type->flags & CLASS_Interface) != 0 ? "Interface" : "Object");
    }
    if (type->room_for_parent != 0 && type->room_for_parent < description.parent.size()) {
        fail("could not make class '{}': it has {} bytes for its parent, and {} has {}", type->name,
             type->room_for_parent, description.parent.name(), description.parent.size());
    }
    description.first_offset = type->first_offset;
    description.flags = type->flags;
    description.removed_flags = type->removed_flags & ~type->flags;
    description.cast_flags = type->cast_flags;
    description.removed_cast_flags = type->removed_cast_flags & ~type->cast_flags;
    description.config = type->config != nullptr ? type->config : "";
    description.vtable = type->vtable;
    for (const uthunk_interface& entry : std::span(type->interfaces, type->interface_count)) {
        description.interfaces.push_back(
            {live_object(entry.type).address(), entry.offset, entry.in_blueprint != 0});
    }
    std::vector<std::unique_ptr<builder::Body>> bodies;
    for (const uthunk_function& function : std::span(type->functions, type->function_count)) {
        description.functions.push_back(
            describe(function, type->name, description.inherited_function(function.name)));
        bodies.push_back(body_of(client, function.body));
    }
    const engine::Class built = builder::define_class(description, std::move(bodies), lifecycle_of(*type));
    client.undo.emplace_back([built] { builder::release_class(built); });
    *made = built.address();
}

void make_struct(const uthunk_type* type, void** made) {
    builder::StructDescription description;
    describe(*type, description, {});
    *made = builder::define_struct(description).address();
}

void make_enum(const uthunk_enum* type, void** made) {
    builder::EnumDescription description{type->name,
                                         type->package != nullptr ? type->package : builder::default_package,
                                         {},
                                         static_cast<ECppForm>(type->form)};
    for (std::size_t index = 0; index < type->count; ++index) {
        description.values.emplace_back(type->names[index], type->values[index]);
    }
    *made = builder::define_enum(description).address();
}

} // namespace

void add_building_entries(uthunk_api& table) {
    table.measure = entry<measure>;
    table.make_function = entry<make_function>;
    table.attach_function = entry<attach_function>;
    table.make_signature = entry<make_signature>;
    table.make_class = entry<make_class>;
    table.make_struct = entry<make_struct>;
    table.make_enum = entry<make_enum>;
}

} // namespace uthunk::api
