#include "common/schema/schema.hpp"

#include <algorithm>
#include <unordered_map>

namespace sandbox {
namespace {

EntryType target_type(Kind kind) {
    switch (kind) {
    case Kind::Byte:
    case Kind::Enum:
        return EntryType::Enum;
    case Kind::Struct:
        return EntryType::ScriptStruct;
    case Kind::Delegate:
    case Kind::MulticastDelegate:
    case Kind::MulticastInlineDelegate:
    case Kind::MulticastSparseDelegate:
        return EntryType::Function;
    default:
        return EntryType::Class;
    }
}

// Whether the chain of supers comes back to the entry, or is longer than any game's.
bool has_endless_ancestry(const Entry& entry) {
    int depth = 0;
    const Entry* next = entry.super.entry;
    while (next != nullptr && next != &entry && ++depth < max_depth) {
        next = next->super.entry;
    }
    return next != nullptr;
}

class Resolver {
public:
    explicit Resolver(Schema& schema)
        : schema_(schema), core_(schema.is_ue3() ? "Core." : "/Script/CoreUObject.") {}

    void run() {
        by_path_.reserve(schema_.entries.size());
        for (Entry& entry : schema_.entries) {
            if (!entry.left_out && !by_path_.emplace(lower_case(entry.path), &entry).second) {
                leave_out(schema_, entry, "the path occurs twice (letter case does not count)");
            }
        }
        // By index, because the packages that a dump lacks are added on the way.
        for (std::size_t i = 0; i < schema_.entries.size(); ++i) { // NOLINT(modernize-loop-convert)
            place(schema_.entries[i], 0);
        }
        // Only the second pass over the supers sees how long each chain is.
        for (const auto pass : {&Resolver::bind_super, &Resolver::bind_super, &Resolver::bind_class,
                                &Resolver::bind_properties}) {
            for (Entry& entry : schema_.entries) {
                if (!entry.left_out) {
                    (this->*pass)(entry);
                }
            }
        }
    }

private:
    // What a pak holds is not there for the game's own types to refer to.
    [[nodiscard]] Entry* find(const Entry& user, const std::string& path) const {
        const auto found = by_path_.find(lower_case(path));
        Entry* entry = found != by_path_.end() ? found->second : nullptr;
        return entry != nullptr && !entry->left_out && (user.in_pak || !entry->in_pak) ? entry : nullptr;
    }

    void add_package(const Entry& content) {
        Entry& package = schema_.entries.emplace_back();
        package.path = content.outer.path;
        package.type = EntryType::Package;
        package.in_pak = content.in_pak;
        package.meta_class.path = core_ + "Package";
        by_path_[lower_case(package.path)] = &package;
    }

    // An outer's path is shorter than that of its content, so no chain of outers is a cycle.
    void place(Entry& entry, int depth) {
        const std::string& outer = entry.outer.path;
        if (entry.left_out || entry.outer.entry != nullptr) {
            return;
        }
        if (outer.empty() != (entry.type == EntryType::Package)) {
            return leave_out(schema_, entry, outer.empty() ? "it has no outer" : "a package has no outer");
        }
        if (!outer.empty() && (entry.path.size() <= outer.size() ||
                               lower_case(entry.path.substr(0, outer.size())) != lower_case(outer) ||
                               (entry.path[outer.size()] != '.' && entry.path[outer.size()] != ':'))) {
            return leave_out(schema_, entry, "its path does not lie inside its outer " + outer);
        }
        if (entry.name().empty() || entry.name().size() > 1000 || depth > max_depth) {
            return leave_out(schema_, entry, "its name is empty, or its path too long");
        }
        if (outer.empty()) {
            return;
        }
        if (find(entry, outer) == nullptr && outer.find_first_of(".:") == std::string::npos) {
            add_package(entry);
        }
        if (Entry* holder = find(entry, outer)) {
            place(*holder, depth + 1);
        }
        entry.outer.entry = find(entry, outer);
        if (const char* problem = problem_with_outer(entry)) {
            leave_out(schema_, entry, "its outer " + outer + problem);
        }
    }

    [[nodiscard]] const char* problem_with_outer(const Entry& entry) const {
        const Entry* outer = entry.outer.entry;
        if (outer == nullptr) {
            return " is not in the dump";
        }
        if (schema_.is_ue3() && entry.type == EntryType::Function && outer->type != EntryType::Class &&
            outer->type != EntryType::Object) {
            return " is no class or state";
        }
        if (entry.in_pak && entry.type != EntryType::Object &&
            (outer->type == EntryType::Object || !outer->in_pak)) {
            return " cannot get a type from a pak";
        }
        int depth = 0;
        for (; outer != nullptr; outer = outer->outer.entry) {
            if (entry.type != EntryType::Object &&
                (outer->type == EntryType::Function || outer->name().starts_with(default_object_prefix))) {
                return " lies in a function or a default object";
            }
            ++depth;
        }
        return depth > max_depth ? " is nested too deeply" : nullptr;
    }

    void bind_super(Entry& entry) {
        Entry* super = entry.super.path.empty() ? nullptr : find(entry, entry.super.path);
        entry.super.entry = super != nullptr && super->type == entry.type ? super : nullptr;
        const bool is_cyclic = has_endless_ancestry(entry);
        if (entry.super.entry == nullptr || is_cyclic) {
            Entry* root = entry.type == EntryType::Class ? find(entry, core_ + "Object") : nullptr;
            entry.super.entry = root != &entry ? root : nullptr;
            if (!entry.super.path.empty()) {
                warn_about(schema_, entry,
                           "its super_struct " + entry.super.path +
                               (is_cyclic ? " leads in a circle" : " is not in the dump") +
                               ", so it inherits nothing");
                entry.super.path.clear();
            }
        }
        if (entry.from_dump && entry.super.entry != nullptr && entry.assumed_super_size == 0) {
            entry.assumed_super_size = entry.super.entry->size;
        }
    }

    // The class of an entry decides which C++ members its object has.
    void bind_class(Entry& entry) {
        const std::string root = core_ + type_name(entry.type);
        Entry* type = find(entry, entry.meta_class.path);
        if (type == nullptr || type->type != EntryType::Class || !type->derives_from(root) ||
            (type->in_pak && entry.type != EntryType::Object)) {
            if (entry.type == EntryType::Object && entry.in_pak) {
                return leave_out(schema_, entry, "its class " + entry.meta_class.path + " is not known");
            }
            if (entry.type != EntryType::Object) {
                warn_about(schema_, entry,
                           "its class " + entry.meta_class.path + " is not below " + root +
                               ", so it gets that");
            }
            type = find(entry, root);
        }
        entry.meta_class.entry = type;
    }

    void bind_properties(Entry& entry) {
        for (PropertySpec& property : entry.properties) {
            bind_property(entry, property, property);
        }
    }

    // Without its class, enum or signature a property still works, but not without its struct.
    void bind_property(Entry& owner, PropertySpec& member, PropertySpec& part) {
        const auto bind = [&](Reference& reference, EntryType type) {
            Entry* found = reference.path.empty() ? nullptr : find(owner, reference.path);
            reference.entry = found != nullptr && found->type == type ? found : nullptr;
            if (reference.entry == nullptr && !reference.path.empty() && type != EntryType::ScriptStruct) {
                warn_about(schema_, owner,
                           "property " + member.name + ": " + reference.path + " is not in the dump");
                reference.entry = type == EntryType::Class ? find(owner, core_ + "Object") : nullptr;
            }
        };
        bind(part.target, target_type(part.kind));
        bind(part.meta_class, EntryType::Class);
        if (part.kind == Kind::Struct && part.target.entry == nullptr) {
            return make_opaque(schema_, owner, member,
                               "its struct " + part.target.path + " is not in the dump");
        }
        // A member that turns opaque loses its parts.
        for (std::size_t i = 0; member.kind != Kind::Opaque && i < part.inner.size(); ++i) {
            bind_property(owner, member, part.inner[i]);
        }
    }

    Schema& schema_;
    std::string core_;
    std::unordered_map<std::string, Entry*> by_path_;
};

} // namespace

void resolve(Schema& schema) {
    Resolver(schema).run();
}

} // namespace sandbox
