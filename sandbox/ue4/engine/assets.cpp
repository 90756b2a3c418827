#include "ue4/engine/assets.hpp"

#include "common/schema/declarer.hpp"
#include "ue4/engine/collector.hpp"
#include "ue4/engine/data_tables.hpp"
#include "ue4/engine/loader.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/stated_values.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace sandbox {
namespace {

struct DeclaredAsset {
    std::string path;
    UClass* type;
    FWeakObjectPtr draft;
    void (*fill)(UObject* asset) = nullptr;
    bool is_table = false;
};

// Both tables have lower-case keys.
struct Unloaded {
    std::unordered_map<std::string, DeclaredAsset> declared; // By the asset's path.
    std::unordered_map<std::string, std::vector<Entry*>> packages;
    Schema schema;
};

Unloaded& unloaded() {
    static auto& table = *new Unloaded;
    return table;
}

std::string package_key(std::string_view path) {
    return lower_case(path.substr(0, path.find('.')));
}

// Finds what is still loaded of a pak's package and of those that its types need, and lists the rest.
class PakLoad {
public:
    explicit PakLoad(const std::string& package) {
        add(package);
        for (std::size_t i = 0; i < entries_.size(); ++i) { // NOLINT(modernize-loop-convert): it grows
            add(entries_[i]->super);
            add(entries_[i]->meta_class);
            for (const PropertySpec& property : entries_[i]->properties) {
                add(property);
            }
        }
    }

    void run() {
        // An outer has the shorter path.
        std::ranges::sort(entries_, {}, [](const Entry* entry) { return entry->path.size(); });
        std::vector<Entry*> missing;
        for (Entry* entry : entries_) {
            const auto* outer =
                entry->outer.entry != nullptr ? static_cast<UObject*>(entry->outer.entry->object) : nullptr;
            entry->object = outer != nullptr || entry->type == EntryType::Package
                                ? find_child(outer, make_name(entry->name()))
                                : nullptr;
            if (entry->object == nullptr) {
                missing.push_back(entry);
            }
        }
        load_types(missing, unloaded().schema);
        load_objects(missing);
    }

private:
    void add(const std::string& package) {
        const auto found = unloaded().packages.find(package);
        if (found != unloaded().packages.end() && packages_.insert(package).second) {
            entries_.insert(entries_.end(), found->second.begin(), found->second.end());
        }
    }

    void add(const Reference& reference) {
        if (reference.entry != nullptr && reference.entry->in_pak) {
            add(package_key(reference.entry->path));
        }
    }

    void add(const PropertySpec& property) {
        add(property.target);
        add(property.meta_class);
        for (const PropertySpec& inner : property.inner) {
            add(inner);
        }
    }

    std::unordered_set<std::string> packages_;
    std::vector<Entry*> entries_;
};

void copy_rows(UObject* table, const UObject* draft) {
    const Place rows = member_of(draft, "Rows");
    const FProperty* value = static_cast<const FMapProperty*>(rows.property)->ValueProp;
    member_of(table, "RowStruct").set_object(struct_of(value));
    at<FScriptSet>(rows.address, 0)->for_each(*set_layout_of(rows.property), [&](Bytes element) {
        if (Bytes row = add_row(table, *at<FName>(element, 0))) {
            value->copy(row, value->in(element), 1);
        }
    });
}

void load_declared(const DeclaredAsset& asset) {
    UObject* draft = asset.draft.get();
    if (draft == nullptr && asset.fill == nullptr) {
        return;
    }
    const std::size_t dot = asset.path.find('.');
    const std::string name = asset.path.substr(dot + 1);
    UObject* package = find_or_add_package(asset.path.substr(0, dot));
    if (asset.fill != nullptr || asset.is_table) {
        UObject* object = new_object(asset.type, package, make_name(name), asset_flags);
        asset.is_table ? copy_rows(object, draft) : asset.fill(object);
    } else if (!name.ends_with("_C")) {
        new_object(asset.type, package, make_name(name), asset_flags, draft);
    } else if (find_child(package, make_name(std::string(default_object_prefix) + name)) == nullptr) {
        default_object(new_class(package, name, asset.type), draft);
    }
}

bool is_asset_path(std::string_view path) {
    constexpr std::size_t longest = 900;
    const std::size_t dot = path.find('.');
    return path.starts_with('/') && !path.starts_with("/Script/") && path.size() <= longest &&
           dot < path.size() - 1 && path.find_first_of(".:", dot + 1) == std::string_view::npos &&
           path.find(':') == std::string_view::npos;
}

UObject* add_draft(std::string_view path, UClass* type, UClass* draft_type, bool is_table) {
    forget_asset(path);
    if (!is_asset_path(path) || find_by_path(path) != nullptr ||
        unloaded().packages.contains(package_key(path))) {
        return nullptr;
    }
    UObject* draft =
        new_object(draft_type, require_object("/Engine/Transient"), {}, RF_Transient | RF_ArchetypeObject);
    set_rooted(draft, true);
    unloaded().declared[lower_case(path)] = {std::string(path), type, FWeakObjectPtr::to(draft), nullptr,
                                             is_table};
    return draft;
}

// A class whose one member is a map from names to rows.
UClass* new_row_holder(UScriptStruct* row_struct) {
    static int count = 0;
    UClass* type = new_class(require_object("/Engine/Transient"), "RowsOfATable" + std::to_string(++count),
                             require<UClass>("/Script/CoreUObject.Object"));
    Entry row;
    row.object = row_struct;
    PropertySpec rows = parse_type("Map<Name,Row>", "Rows");
    rows.offset = type->PropertiesSize;
    rows.size = sizeof(FScriptSet);
    PropertySpec& key = rows.inner[0];
    PropertySpec& value = rows.inner[1];
    key.offset = 0;
    key.size = sizeof(FName);
    key.alignment = alignof(FName);
    key.flags = info(Kind::Name).flags;
    value.target.entry = &row;
    value.alignment = std::max<int>(row_struct->MinAlignment, 1);
    value.size = align_up(std::max(row_struct->PropertiesSize, 1), value.alignment);
    add_property(type, make_property(rows, FFieldVariant::of(type, true)));
    type->PropertiesSize += rows.size;
    type->ClassFlags &= ~CLASS_Native;
    type->ScriptAndPropertyObjectReferences.add(row_struct);
    link_struct(type);
    return type;
}

} // namespace

void keep_paks(Schema&& schema) {
    for (Entry& entry : schema.entries) {
        if (entry.in_pak && !entry.left_out) {
            unloaded().packages[package_key(entry.path)].push_back(&entry);
        }
    }
    if (!unloaded().packages.empty()) {
        unloaded().schema = std::move(schema); // The entries stay where they are.
    }
}

bool can_be_asset(const UClass* type) {
    return can_instantiate(type) &&
           (type->ClassCastFlags & (CASTCLASS_UField | CASTCLASS_UPackage | CASTCLASS_AActor)) == 0;
}

UObject* load_object(std::string_view path) {
    const auto find = [&] {
        UObject* found = path.size() < 4096 ? find_by_path(path) : nullptr;
        return is_valid(found) && (item_of(found).Flags & unreachable_flag()) == 0 ? found : nullptr;
    };
    if (UObject* found = find()) {
        return found;
    }
    const auto declared = unloaded().declared.find(lower_case(path.substr(0, path.find(':'))));
    if (declared == unloaded().declared.end() && !unloaded().packages.contains(package_key(path))) {
        return nullptr;
    }
    purge_garbage(); // Whatever is unreachable must give up its name first.
    if (declared == unloaded().declared.end()) {
        PakLoad(package_key(path)).run();
    } else if (find_by_path(declared->second.path) == nullptr) {
        load_declared(DeclaredAsset(declared->second));
    }
    return find();
}

UObject* declare_asset(std::string_view path, UClass* type) {
    const bool is_parent = type != nullptr && type->ClassConstructor != nullptr &&
                           (type->ClassCastFlags & (CASTCLASS_UField | CASTCLASS_UPackage)) == 0;
    return (path.ends_with("_C") ? is_parent : can_be_asset(type)) ? add_draft(path, type, type, false)
                                                                   : nullptr;
}

UObject* declare_data_table(std::string_view path, UScriptStruct* row_struct) {
    return row_struct != nullptr && has_cast_flag(row_struct, CASTCLASS_UScriptStruct)
               ? add_draft(path, require<UClass>("/Script/Engine.DataTable"), new_row_holder(row_struct),
                           true)
               : nullptr;
}

void declare_asset(std::string_view path, void (*fill)(UObject* asset), UClass* type) {
    unloaded().declared[lower_case(path)] = {std::string(path), type, {}, fill};
}

// A loaded one gives way, so that its path is free before it is collected.
void forget_asset(std::string_view path) {
    static std::uint32_t count = 0;
    const auto found = unloaded().declared.find(lower_case(path));
    if (found == unloaded().declared.end() || found->second.fill != nullptr) {
        return;
    }
    if (const UObject* draft = found->second.draft.get()) {
        set_rooted(draft, false);
    }
    if (UObject* asset = find_by_path(path)) {
        const bool is_class = has_cast_flag(asset, CASTCLASS_UClass);
        for (UObject* object :
             {asset, is_class ? static_cast<UClass*>(asset)->ClassDefaultObject : nullptr}) {
            FName name = make_name("TRASH_Asset");
            name.Number = ++count;
            object != nullptr ? rename_object(object, name) : void();
        }
    }
    unloaded().declared.erase(found);
}

} // namespace sandbox
