#include "angelscript/compiler/value_types.hpp"

#include "angelscript/library/numbers.hpp"
#include "angelscript/preprocessor/tokens.hpp"
#include "base/log.hpp"
#include "builder/kinds.hpp"
#include "builder/objects.hpp"
#include "builder/placement.hpp"
#include "builder/types.hpp"
#include "engine/names.hpp"
#include "engine/sets.hpp"
#include "plan/describe.hpp"
#include "plan/lifetime.hpp"

#include <algorithm>

namespace uthunk::angelscript {
namespace {

using engine::Cast;
using engine::round_up;

// Values lie on the script's stack, whose offsets have 16 bits.
constexpr std::uint32_t max_struct_size = 32767;
// The library asserts that no type has a longer name.
constexpr std::size_t max_type_name = 99;

struct Builtin {
    std::string_view name;
    Form form;
    builder::Kind kind;
    std::uint32_t size = 0; // else the game's
};

constexpr std::array builtins{
    Builtin{"bool", Form::boolean, builder::Kind::Bool, 1},
    Builtin{"int8", Form::integer, builder::Kind::Int8, 1},
    Builtin{"int16", Form::integer, builder::Kind::Int16, 2},
    Builtin{"int", Form::integer, builder::Kind::Int, 4},
    Builtin{"int64", Form::integer, builder::Kind::Int64, 8},
    Builtin{"uint8", Form::integer, builder::Kind::Byte, 1},
    Builtin{"uint16", Form::integer, builder::Kind::UInt16, 2},
    Builtin{"uint", Form::integer, builder::Kind::UInt32, 4},
    Builtin{"uint64", Form::integer, builder::Kind::UInt64, 8},
    Builtin{"float", Form::floating, builder::Kind::Float, 4},
    Builtin{"double", Form::floating, builder::Kind::Double, 8},
    Builtin{"FName", Form::name, builder::Kind::Name},
    Builtin{"FString", Form::string, builder::Kind::Str},
    Builtin{"FText", Form::text, builder::Kind::Text},
};

std::string_view canonical(std::string_view name) {
    return name == "int32" ? "int" : name == "uint32" ? "uint" : name;
}

// For a name that scripts never see.
std::string shortened(const std::string& name) {
    return name.size() <= max_type_name
               ? name
               : fmt::format("{:.{}}{:016x}", name, max_type_name - 16, std::hash<std::string>()(name));
}

const Builtin* find_builtin(plan::Kind planned, std::uint32_t size) {
    const auto* found = std::ranges::find_if(builtins, [&](const Builtin& it) {
        return builder::info_of(it.kind).planned() == planned && (it.size == 0 || it.size == size);
    });
    return found != builtins.end() ? found : nullptr;
}

void take_kind(ValueType& type, builder::Kind kind) {
    type.kind = kind;
    type.planned = builder::detached_type(kind);
    type.size = type.planned.size;
    type.alignment = builder::info_of(kind).alignment;
    type.plain = type.planned.plain;
}

ValueType make_builtin(const Builtin& builtin) {
    ValueType type{builtin.form, std::string(builtin.name), std::string(builtin.name)};
    if (builtin.size == 0) {
        take_kind(type, builtin.kind);
        return type;
    }
    // A game need not have a property of every width.
    type.shown = builtin.name == "float" ? "float32" : builtin.name == "double" ? "float" : builtin.name;
    type.kind = builtin.kind;
    type.size = type.alignment = type.planned.size = builtin.size;
    type.planned.kind = builder::info_of(builtin.kind).planned();
    type.planned.mask = UINT8_MAX;
    type.planned.true_bits = 1;
    type.planned.plain = true;
    return type;
}

ValueType make_enum(std::uint32_t size) {
    ValueType type = make_builtin(
        *find_builtin(size < 4 ? plan::Kind::unsigned_integer : plan::Kind::signed_integer, size));
    type.form = Form::enumeration;
    return type;
}

ValueType make_class() {
    return {Form::object, "", "", 8, 8, true, true, builder::Kind::Object};
}

ValueType make_delegate(bool is_event) {
    const builder::Kind kind = is_event ? builder::Kind::MulticastDelegate : builder::Kind::Delegate;
    const auto any = std::make_shared<const builder::FunctionDescription>();
    const builder::Measure measure = builder::measure({"Delegate", {.kind = kind, .own_signature = any}});
    return {is_event ? Form::event : Form::delegate,
            "",
            "",
            measure.size,
            measure.alignment,
            !is_event,
            false,
            kind};
}

// A game does not always have the constructors of these two in its reflection.
void give_identity(const plan::Struct& type, std::byte* value) {
    if (type.name == "Quat") {
        write_numbers(type, value, std::array<double, 4>{0, 0, 0, 1});
    } else if (type.name == "Transform" && type.fields.size() == 3) {
        give_identity(*type.fields[0].type.structure, value + type.fields[0].offset);
        write_numbers(*type.fields[2].type.structure, value + type.fields[2].offset,
                      std::array<double, 3>{1, 1, 1});
    }
}

ValueType make_engine_struct(engine::Struct reflected) {
    const plan::Struct& planned = plan::struct_of(reflected);
    ValueType type{Form::engine_struct,
                   "",
                   "",
                   round_up(std::max(planned.size, 1U), planned.alignment),
                   planned.alignment,
                   planned.plain,
                   planned.holds_objects,
                   builder::Kind::Struct,
                   planned.type};
    if (type.size > max_struct_size) {
        fail("{} is larger than the limit of {} bytes", script_name(reflected), max_struct_size);
    }
    if (type.plain) {
        std::byte* value = UTHUNK_STACK_BLOCK(type.size, type.alignment);
        reflected.initialize_zeroed(value);
        give_identity(planned, value);
        type.prototype.assign(value, value + type.size);
    }
    return type;
}

// Only a property can hash a struct, so this makes one.
engine::Property struct_key_property(const ValueType& key) {
    const engine::Property property =
        builder::define_struct({.name = "KeyOf" + key.name,
                                .package = builder::own_package,
                                .properties = {{"Key", {builder::Kind::Struct, key.reflected}}}})
            .first_property();
    if ((property.flags() & engine::property_flag::hashable) == 0) {
        fail("'{}' cannot be a key, since the engine has no hash for it", key.shown);
    }
    return property;
}

engine::Property key_property(const ValueType& key) {
    if (key.form == Form::engine_struct) {
        return struct_key_property(key);
    }
    if (!key.is_scalar() && key.form != Form::subclass && key.form != Form::name &&
        key.form != Form::string) {
        fail("'{}' cannot be a key", key.shown);
    }
    return engine::Property(builder::detached_type(key.kind).property);
}

void describe_container(ValueType& type, const std::string& name) {
    const ValueType& element = *type.element;
    for (const ValueType* inner : {type.element, type.mapped}) {
        if (inner != nullptr && inner->form >= Form::array && inner->form <= Form::map) {
            fail("a container cannot hold containers; put the inner one in a struct");
        }
        type.holds_objects |= inner != nullptr && inner->holds_objects;
    }
    type.form = name == "TArray" ? Form::array : name == "TSet" ? Form::set : Form::map;
    type.kind = name == "TArray" ? builder::Kind::Array
                : name == "TSet" ? builder::Kind::Set
                                 : builder::Kind::Map;
    type.size = type.form == Form::array ? sizeof(engine::TArray) : engine::Set::size_in_memory;
    type.alignment = 8;
    type.plain = false;
    if (type.form == Form::array) {
        return;
    }
    type.key = key_property(element);
    type.set_layout = engine::set_layout(element.size, element.alignment);
    if (const ValueType* value = type.mapped) {
        const auto [offset, layout] =
            engine::map_layout(element.size, element.alignment, value->size, value->alignment);
        type.mapped_offset = static_cast<std::uint32_t>(offset);
        type.set_layout = layout;
    }
}

void describe_pointer(ValueType& type, const std::string& name) {
    if (type.element->form != Form::object) {
        fail("{} needs a class, and '{}' is none", name, type.element->shown);
    }
    if (name == "TSubclassOf") {
        type.form = Form::subclass;
        type.kind = builder::Kind::Class;
        type.size = type.alignment = 8;
        type.holds_objects = true;
        return;
    }
    type.form = Form::pointer;
    take_kind(type, name == "TWeakObjectPtr"   ? builder::Kind::WeakObject
                    : name == "TSoftObjectPtr" ? builder::Kind::SoftObject
                                               : builder::Kind::SoftClass);
    if (type.planned.kind == plan::Kind::unknown) {
        fail("this game's soft references are of an unknown kind");
    }
}

bool is_identifier(std::string_view name) {
    const auto is_letter = [](char it) { return it == '_' || ((it | 32) >= 'a' && (it | 32) <= 'z'); };
    return !name.empty() && is_letter(name[0]) &&
           std::ranges::all_of(name, [&](char it) { return is_letter(it) || (it >= '0' && it <= '9'); });
}

} // namespace

bool ValueType::derives_from(const ValueType& base) const {
    return this == &base || (parent != nullptr && parent->derives_from(base));
}

bool ValueType::has_ancestor(std::string_view wanted) const {
    return name == wanted || (parent != nullptr && parent->has_ancestor(wanted));
}

const ValueType& ValueType::engine_ancestor() const {
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a script's class always has a parent
    return script != nullptr ? parent->engine_ancestor() : *this;
}

TypeTable::TypeTable(const Module& module, ReflectedTypes& reflected, Faults& faults)
    : reflected_(reflected), faults_(faults) {
    for (const Type& type : module.types) {
        declared_.emplace(type.name, &type);
    }
}

TypeTable::~TypeTable() {
    std::ranges::for_each(kept_, builder::let_go);
}

ValueType& TypeTable::add(ValueType type) {
    if (type.name.size() > max_type_name) {
        fail("the name of the type '{}' is longer than the limit of {} letters", type.name, max_type_name);
    }
    ValueType& added = all_.emplace_back(std::move(type));
    by_name_.emplace(added.name, &added);
    return added;
}

const ValueType* TypeTable::find(std::string_view name) {
    name = canonical(name);
    if (const auto known = by_name_.find(name); known != by_name_.end()) {
        return known->second;
    }
    if (const auto* builtin = std::ranges::find(builtins, name, &Builtin::name); builtin != builtins.end()) {
        return &add(make_builtin(*builtin));
    }
    if (const auto declared = declared_.find(name); declared != declared_.end()) {
        return &make_script_type(*declared->second);
    }
    const engine::Object reflected = reflected_.object(name);
    return reflected ? &of(reflected) : nullptr;
}

const ValueType& TypeTable::get(const TypeName& type) {
    const std::size_t count = type.arguments.size();
    if (count == 0) {
        const ValueType* found = find(type.name);
        if (found == nullptr) {
            fail("unknown type '{}'{}", type.name, hint_for_type(type.name));
        }
        return *found;
    }
    if (count != (type.name == "TMap" ? 2 : 1) || !is_template_name(type.name)) {
        fail("unknown type '{}'", to_string(type));
    }
    const ValueType& first = get(type.arguments[0]);
    return make_template(type.name, first, count == 2 ? &get(type.arguments[1]) : nullptr);
}

const ValueType& TypeTable::make_template(const std::string& name, const ValueType& first,
                                          const ValueType* second) {
    ValueType type;
    type.name =
        shortened(fmt::format("{}__{}{}", name, first.name, second != nullptr ? "__" + second->name : ""));
    if (const auto known = by_name_.find(type.name); known != by_name_.end()) {
        return *known->second;
    }
    type.shown = fmt::format("{}<{}{}>", name, first.shown, second != nullptr ? ", " + second->shown : "");
    type.element = &first;
    type.mapped = second;
    (name == "TArray" || name == "TSet" || name == "TMap" ? describe_container : describe_pointer)(type,
                                                                                                   name);
    return add(std::move(type));
}

const ValueType& TypeTable::pair_of(const ValueType& map) {
    ValueType type{Form::script_struct, shortened(map.name + "__Pair"), map.shown + "'s element"};
    if (const auto known = by_name_.find(type.name); known != by_name_.end()) {
        return *known->second;
    }
    type.fields = {{"Key", map.element, 0}, {"Value", map.mapped, map.mapped_offset}};
    type.mapped = map.mapped;
    type.element = map.element;
    type.mapped_offset = map.mapped_offset;
    type.size = round_up(map.mapped_offset + map.mapped->size, 4);
    type.plain = map.element->plain && map.mapped->plain;
    return add(std::move(type));
}

void TypeTable::lay_out(ValueType& type, Extent start) {
    for (const Variable& property : type.script->properties) {
        const ValueType* found = &get("int");
        const std::size_t depth = unfinished_.size();
        if (!faults_.attempt(type.script->file, property.line, [&] { found = &get(property.type); })) {
            faults_.mistyped.insert(property.name);
            unfinished_.resize(depth);
        }
        const ValueType& held = *found;
        type.fields.push_back({property.name, &held, round_up(start.size, held.alignment)});
        start = {type.fields.back().offset + held.size, std::max(start.alignment, held.alignment)};
    }
    type.instance = {round_up(std::max(start.size, 1U), start.alignment), start.alignment};
}

const ValueType& TypeTable::make_script_type(const Type& description) {
    if (std::ranges::find(unfinished_, &description) != unfinished_.end()) {
        fail("'{}' cannot hold itself, not even in a container or as a delegate's parameter",
             description.name);
    }
    if (unfinished_.size() > max_nesting) {
        fail("types are nested deeper than the limit of {}", max_nesting);
    }
    const Category category = description.category;
    ValueType type = category == Category::object        ? make_class()
                     : category == Category::enumeration ? make_enum(4)
                     : category == Category::structure   ? ValueType{Form::script_struct, "", ""}
                                                         : make_delegate(category == Category::event);
    type.name = type.shown = description.name;
    type.script = &description;
    unfinished_.push_back(&description);
    if (type.form == Form::object) {
        type.parent = &get(description.parent);
    } else if (type.form == Form::script_struct) {
        lay_out(type, {});
        type.kind = builder::Kind::Struct;
        type.size = type.instance.size;
        type.alignment = type.instance.alignment;
        for (const Field& field : type.fields) {
            type.plain &= field.type->plain;
            type.holds_objects |= field.type->holds_objects;
        }
        if (type.size > max_struct_size) {
            fail("'{}' is larger than the limit of {} bytes", type.name, max_struct_size);
        }
    } else if (type.form != Form::enumeration) {
        if (!faults_.attempt(description.file, description.line,
                             [&] { type.signature = signature_of(description.functions[0]); })) {
            faults_.incomplete.insert(type.name);
        }
    }
    unfinished_.pop_back();
    return add(std::move(type));
}

ValueType& TypeTable::own(const Type& description) {
    at_line(description.file, description.line, [&] { find(description.name); });
    ValueType& type = *by_name_.at(description.name);
    if (type.form == Form::object && type.instance.size == 0) {
        lay_out(type, type.parent->instance);
    }
    return type;
}

const ValueType& TypeTable::make_engine_type(engine::Object reflected, std::uint32_t enum_size) {
    const std::string name = script_name(reflected);
    const bool is_signature = reflected.is(Cast::function);
    if (!is_identifier(name) || (!reflected_.object(name) && !is_signature)) {
        fail("scripts cannot name {}", reflected.path());
    }
    ValueType type;
    if (reflected.is(Cast::class_object)) {
        const engine::Class described(reflected);
        type = make_class();
        type.parent = described.super() ? &of(described.super()) : nullptr;
        type.instance = {described.size(), std::max(described.alignment(), 1U)};
    } else if (reflected.is(Cast::enumeration)) {
        const builder::Kind guess = builder::underlying_type({builder::Kind::Enum, reflected}).kind;
        type = make_enum(enum_size != 0 ? enum_size : builder::info_of(guess).alignment);
    } else if (is_signature) {
        type = make_delegate((engine::Function(reflected).function_flags() & FUNC_MulticastDelegate) != 0);
    } else {
        type = make_engine_struct(engine::Struct(reflected));
    }
    // Another type has its name, in another package or class.
    type.name = type.shown =
        reflected_.object(name) == reflected ? name : fmt::format("{}_{}", name, all_.size());
    type.reflected = reflected;
    if (!reflected.path().starts_with("/Script/")) {
        builder::keep(kept_.emplace_back(reflected));
    }
    return *by_object_.emplace(reflected.address(), &add(std::move(type))).first->second;
}

const ValueType& TypeTable::of(engine::Object reflected) {
    const auto known = by_object_.find(reflected.address());
    return known != by_object_.end() ? *known->second : make_engine_type(reflected, 0);
}

const ValueType& TypeTable::class_of(const plan::ClassTest& test) {
    return test.handle.object != nullptr ? of(engine::Object(test.handle.object)) : get("UObject");
}

const ValueType& TypeTable::of(const plan::Type& type) {
    using Planned = plan::Kind;
    const engine::Property property(type.property);
    if (const engine::Object values = plan::is_integer(type.kind) ? enum_of(type) : engine::Object()) {
        return by_object_.contains(values.address()) ? of(values) : make_engine_type(values, type.size);
    }
    if (const Builtin* builtin = find_builtin(type.kind, type.size)) {
        return get(builtin->name);
    }
    // Scripts convert an enum of another width, but not the elements of a container.
    const auto element = [&](const std::shared_ptr<const plan::Type>& inner) -> const ValueType& {
        const ValueType& found = of(*inner);
        if (found.size != inner->size) {
            fail("its type {} has elements of an odd size", type.name);
        }
        return found;
    };
    switch (type.kind) {
    case Planned::object:
        return type.base_class.depth != 0 ? make_template("TSubclassOf", class_of(type.base_class), nullptr)
                                          : class_of(type.object_class);
    case Planned::weak_object:
        return make_template("TWeakObjectPtr", class_of(type.object_class), nullptr);
    case Planned::soft_object:
        return property.is(Cast::soft_class)
                   ? make_template("TSoftClassPtr", class_of(type.base_class), nullptr)
                   : make_template("TSoftObjectPtr", class_of(type.object_class), nullptr);
    case Planned::delegate:
    case Planned::multicast:
        if (void* signature = property.extra<void*>()) {
            return of(engine::Object(signature));
        }
        break;
    case Planned::structure:
        if (const ValueType& found = of(plan::reflection_of(plainest(*type.structure)));
            found.size == type.size) {
            return found;
        }
        break;
    case Planned::array:
    case Planned::set:
        return make_template(type.kind == Planned::set ? "TSet" : "TArray", element(type.element), nullptr);
    case Planned::map: {
        const ValueType& key = element(type.element);
        return make_template("TMap", key, &element(type.mapped));
    }
    default:
        break;
    }
    fail("scripts do not have its type {}", type.name);
}

Signature TypeTable::signature_of(const Function& function) {
    return at_line(function.file, function.line, [&] {
        Signature signature{function.result.name != "void" ? &get(function.result) : nullptr};
        signature.returns_reference = function.result.reference != Reference::none;
        for (const Variable& param : function.params) {
            signature.params.push_back(
                {param.name, &get(param.type), param.type.reference, param.type.is_const});
        }
        return signature;
    });
}

Signature TypeTable::signature_of(const plan::Function& function) {
    Signature signature{function.result ? &of(function.result->type) : nullptr};
    for (const plan::Param& param : function.params) {
        const bool has_name = is_identifier(param.name) && !is_keyword(param.name) &&
                              !by_name_.contains(param.name) && !reflected_.object(param.name);
        Parameter& made = signature.params.emplace_back(has_name ? param.name : "", &of(param.type));
        if (param.is_output()) {
            made.reference = param.is_input() ? Reference::in_out : Reference::out;
        } else if (!made.type->is_scalar()) {
            made.reference = Reference::in;
            made.is_const = true;
        } else if (made.type->form == Form::object) {
            made.is_const = (engine::Property(param.type.property).flags() & CPF_ConstParm) != 0;
        }
    }
    return signature;
}

engine::Class class_of(const ValueType& type) {
    if (!type.reflected) {
        fail("the class {} does not exist before the next full reload", type.shown);
    }
    return engine::Class(type.reflected);
}

const plan::Struct& plainest(const plan::Struct& type) {
    const auto adds_nothing = [](const plan::Struct& own, const plan::Struct* parent) {
        return parent != nullptr && own.plain && parent->plain && parent->size == own.size &&
               parent->fields.size() == own.fields.size();
    };
    const plan::Struct* found = &type;
    while (adds_nothing(*found, found->super)) {
        found = found->super;
    }
    return *found;
}

engine::Object enum_of(const plan::Type& type) {
    const engine::Property property(type.property);
    if (!property.is(Cast::enum_property) && !property.is(Cast::byte)) {
        return {};
    }
    return engine::Object(property.extra<void*>(property.is(Cast::byte) ? 0 : 8));
}

engine::EnumValues values_of(const ValueType& type) {
    engine::EnumValues values =
        type.script == nullptr ? engine::enum_values(type.reflected) : engine::EnumValues();
    for (auto& [name, value] : values) {
        name.erase(0, name.rfind(':') + 1);
    }
    for (std::size_t index = 0; type.script != nullptr && index < type.script->values.size(); ++index) {
        values.emplace_back(type.script->values[index].name, type.script->values[index].value);
    }
    return values;
}

std::string compiler_name(const TypeName& type) {
    std::string name(canonical(type.name));
    for (const TypeName& argument : type.arguments) {
        name += "__" + compiler_name(argument);
    }
    return shortened(name);
}

} // namespace uthunk::angelscript
