// Functions and structs of random shape. They are laid out and loaded by the code that serves dumps.
#include "ue3/content/content.hpp"
#include "ue3/engine/loader.hpp"
#include "ue3/oracle/values.hpp"

namespace sandbox::ue3 {
namespace {

constexpr int max_parameters = 21;
constexpr int max_type_nesting = 3;

constexpr const char* object_classes[] = {"Core.Object", "Engine.Actor", "Sandbox.SandboxObject",
                                          "Engine.ActorComponent"};
constexpr const char* stock_structs[] = {"Core.Object.Vector",
                                         "Core.Object.Matrix",
                                         "Core.Object.Color",
                                         "Core.Object.Box",
                                         "Sandbox.SandboxObject.SandboxPlain",
                                         "Sandbox.SandboxObject.SandboxOwning",
                                         "Sandbox.SandboxObject.SandboxTree"};
constexpr std::uint64_t directions[] = {0,
                                        0,
                                        0,
                                        CPF_Const,
                                        CPF_OptionalParm,
                                        CPF_OutParm,
                                        CPF_OutParm | CPF_Const,
                                        CPF_OutParm | CPF_OptionalParm};

class Maker {
public:
    explicit Maker(std::int32_t seed) : random_(seed), is_native_(random_.one_in(2)) {
        const char* name = is_native_ ? "SandboxRandom" : "BP_Random";
        UObject* package = require("Sandbox");
        owner_ = static_cast<UClass*>(find_child(package, make_name(name)));
        if (owner_ == nullptr) {
            owner_ = new_class(package, name, known.object);
            owner_->ObjectFlags |= RF_RootSet;
            default_object(owner_);
        }
    }

    UFunction* function() {
        Schema schema;
        Entry& entry = start(schema, EntryType::Function, "Random");
        entry.flags = (is_native_ ? final_native : scripted) | (random_.one_in(3) ? FUNC_Static : 0);
        if (random_.one_in(4) && is_native_) {
            entry.native_index = free_native_index();
        }
        for (int i = 0, count = random_.below(random_.one_in(2) ? 5 : max_parameters + 1); i < count; ++i) {
            entry.properties.push_back(variable('P' + std::to_string(i), 0));
            entry.properties.back().flags |= CPF_Parm | random_.pick(directions);
        }
        if (!random_.one_in(3)) {
            entry.properties.push_back(property("ReturnValue", 0, false));
            entry.properties.back().flags |= CPF_Parm | CPF_OutParm | CPF_ReturnParm;
        }
        if (!is_native_ && random_.one_in(2)) {
            entry.properties.push_back(variable("Local", 0));
        }
        return static_cast<UFunction*>(load(schema));
    }

private:
    // Zero once there is none left.
    static int free_native_index() {
        const Native unknown = GNatives[EX_Return];
        int index = native_index_limit - 1;
        while (index >= first_native_index && GNatives[index] != unknown) {
            --index;
        }
        return index >= first_native_index ? index : 0;
    }

    // What laying out and loading need to know of an object that already exists.
    Reference refer_to(UObject* object) {
        Entry& entry = existing_.emplace_back();
        entry.path = path_of(object);
        entry.object = object;
        if (object->is_a(known.structure)) {
            const auto* type = static_cast<UStruct*>(object);
            entry.size = type->PropertySize;
            entry.alignment = type->MinAlignment;
            entry.owns_memory = type->ConstructorLink != nullptr;
        }
        return {entry.path, &entry};
    }

    Reference refer_to(const std::string& path) { return refer_to(require(path)); }

    Entry& start(Schema& schema, EntryType type, const char* stem) {
        static int count = 0;
        schema.version = stock::engine;
        schema.packing = stock::packing;
        schema.ue3_delegate_size = require<UProperty>("Sandbox.SandboxObject.DelegateValue")->ElementSize;
        Entry& entry = schema.entries.emplace_back();
        entry.type = type;
        entry.outer = refer_to(owner_);
        entry.path = entry.outer.path + ':' + stem + std::to_string(++count);
        entry.meta_class = refer_to(std::string("Core.") + type_name(type));
        return entry;
    }

    static UObject* load(Schema& schema) {
        lay_out(schema, schema.version);
        load_entry(schema.entries[0]);
        return static_cast<UObject*>(schema.entries[0].object);
    }

    UObject* structure(int depth) {
        Schema schema;
        Entry& entry = start(schema, EntryType::ScriptStruct, "RandomStruct");
        entry.alignment = 4;
        if (depth < max_type_nesting && random_.one_in(5)) {
            entry.super = refer_to(structure(depth + 1));
        }
        for (int i = 0, count = 1 + random_.below(5); i < count; ++i) {
            // The depth keeps a member's name apart from those of its super.
            entry.properties.push_back(variable('M' + std::to_string(depth * 10 + i), depth));
            if (entry.properties.back().kind == Kind::Bool) {
                entry.properties.back().bit_mask = 1U << random_.below(32);
            }
        }
        return load(schema);
    }

    PropertySpec variable(const std::string& name, int depth) {
        PropertySpec spec = property(name, depth, false);
        const bool may_repeat =
            spec.kind != Kind::Bool && spec.kind != Kind::Struct && spec.kind != Kind::Array;
        spec.array_dim = may_repeat && random_.one_in(8) ? 3 : 1;
        return spec;
    }

    PropertySpec property(const std::string& name, int depth, bool is_element) {
        PropertySpec spec;
        spec.name = name;
        do {
            spec.kind = random_.one_in(6) ? Kind::Struct : random_.pick(kinds);
        } while ((spec.kind == Kind::Array && is_element) ||
                 (spec.kind == Kind::UInt64 && !stock::has_qword_property));
        switch (spec.kind) {
        case Kind::Byte:
            spec.target = random_.one_in(2) ? refer_to("Sandbox.SandboxObject.ESandboxColor") : Reference{};
            break;
        case Kind::Object:
            spec.target = refer_to(random_.pick(object_classes));
            spec.opaque_type = spec.target.path.ends_with("Component") ? "ComponentProperty" : "";
            break;
        case Kind::Class:
            spec.target = refer_to(known.type);
            spec.meta_class = refer_to(random_.pick(object_classes));
            break;
        case Kind::Interface:
            spec.target =
                refer_to(random_.one_in(2) ? "Sandbox.SandboxInterface" : "Sandbox.SandboxScriptInterface");
            break;
        case Kind::Delegate:
            spec.target = refer_to("Sandbox.SandboxObject.SandboxDelegate");
            break;
        case Kind::Struct:
            spec.target = depth < max_type_nesting && random_.one_in(2)
                              ? refer_to(structure(depth + 1))
                              : refer_to(random_.pick(stock_structs));
            break;
        case Kind::Array:
            spec.inner.push_back(property(name, depth + 1, true));
            break;
        default:
            break;
        }
        return spec;
    }

    Random random_;
    bool is_native_;
    UClass* owner_;
    std::deque<Entry> existing_;
};

} // namespace

UFunction* make_random_function(std::int32_t seed) {
    open_catalog();
    return Maker(seed).function();
}

} // namespace sandbox::ue3
