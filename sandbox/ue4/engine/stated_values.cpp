#include "ue4/engine/stated_values.hpp"

#include "common/schema/unicode.hpp"
#include "ue4/engine/assets.hpp"
#include "ue4/engine/components.hpp"
#include "ue4/engine/data_tables.hpp"
#include "ue4/engine/name_storage.hpp"
#include "ue4/engine/place.hpp"
#include "ue4/engine/reflection.hpp"
#include "ue4/engine/subobjects.hpp"

#include <unordered_map>

namespace sandbox {
namespace {

FName name_if_known(std::string_view text) {
    return text.size() <= max_name_length ? make_name(text, FindName::Find) : FName{};
}

// A value that does not fit its property is passed over, as is a reference to an object that is not here.
class ObjectLoader {
public:
    explicit ObjectLoader(const std::vector<Entry*>& entries) {
        for (Entry* entry : entries) {
            if (entry->type == EntryType::Enum) {
                enums_.push_back(entry);
            } else if (entry->type == EntryType::Class) {
                classes_.push_back(static_cast<UClass*>(entry->object));
            } else if (entry->type == EntryType::Object && entry->outer.entry->type == EntryType::Object) {
                parts_[entry->outer.entry].push_back(entry);
            } else if (entry->type == EntryType::Object && entry->name().starts_with(default_object_prefix)) {
                defaults_[entry->meta_class.entry->object] = entry;
            } else if (entry->type == EntryType::Object && entry->in_pak && is_plain(*entry)) {
                assets_.push_back(entry);
            }
        }
        for (const UClass* type : classes_) {
            defaults_.try_emplace(type, nullptr);
        }
    }

    void run() {
        for (const Entry* entry : enums_) {
            load_members(static_cast<UObject*>(entry->object), entry->values);
        }
        for (UClass* type : classes_) {
            load_default_object(type, 0);
        }
        // All exist before any has values, because they may refer to each other.
        std::erase_if(assets_, [](const Entry* entry) {
            return find_child(static_cast<UObject*>(entry->outer.entry->object), make_name(entry->name())) !=
                   nullptr;
        });
        for (Entry* entry : assets_) {
            entry->object = new_object(class_of(*entry), static_cast<UObject*>(entry->outer.entry->object),
                                       make_name(entry->name()), asset_flags);
        }
        for (const Entry* entry : assets_) {
            load_object(static_cast<UObject*>(entry->object), *entry);
        }
    }

private:
    static constexpr int max_value_depth = 64;

    static UClass* class_of(const Entry& entry) {
        return static_cast<UClass*>(entry.meta_class.entry->object);
    }

    static bool is_plain(const Entry& entry) {
        return can_be_asset(class_of(entry)) && entry.meta_class.entry->path != "/Script/CoreUObject.Object";
    }

    void load_default_object(UClass* type, int depth) {
        const auto pending = defaults_.find(type);
        if (pending == defaults_.end() || depth > 2 * max_depth) {
            return;
        }
        const Entry* entry = pending->second;
        defaults_.erase(pending);
        load_default_object(static_cast<UClass*>(type->SuperStruct), depth + 1);
        for (const Entry* part : parts_[entry]) {
            if (is_plain(*part)) {
                load_default_object(class_of(*part), depth + 1);
                set_default_subobject_class(type, make_name(part->name()), class_of(*part));
            }
        }
        UObject* defaults = default_object(type);
        if (entry != nullptr && entry->values.count() != 0) {
            load_object(defaults, *entry);
        } else {
            add_evident_components(defaults);
        }
    }

    void add_parts(UObject* object, const Entry& entry) {
        for (const Entry* part : parts_[&entry]) {
            if (is_plain(*part)) {
                add_parts(add_default_subobject(object, class_of(*part), make_name(part->name())), *part);
            }
        }
    }

    void load_with_parts(UObject* object, const Entry& entry) {
        load_members(object, entry.values);
        for (const Entry* part : parts_[&entry]) {
            if (UObject* made = find_child(object, make_name(part->name()))) {
                load_with_parts(made, *part);
            }
        }
    }

    void load_object(UObject* object, const Entry& entry) {
        add_parts(object, entry);
        load_with_parts(object, entry);
        for (int i = 0; entry.rows.is_record() && i < entry.rows.count(); ++i) {
            if (Bytes row = entry.rows.key(i).size() <= max_name_length
                                ? add_row(object, make_name(entry.rows.key(i)))
                                : nullptr) {
                load_members(row_struct_of(object), row, entry.rows[i], 0);
            }
        }
    }

    void load_members(UObject* object, DumpValue values) {
        load_members(object->ClassPrivate, object, values, 0);
    }

    // Values mostly come in the order of the members, so each search goes on from the last.
    void load_members(const UStruct* type, void* container, DumpValue values, int depth) {
        const FProperty* start = type->PropertyLink;
        for (int i = 0; start != nullptr && values.is_record() && i < values.count(); ++i) {
            const FName wanted = name_if_known(values.key(i));
            const FProperty* member = start;
            while (member->NamePrivate != wanted) {
                member = member->PropertyLinkNext != nullptr ? member->PropertyLinkNext : type->PropertyLink;
                if (member == start) {
                    break;
                }
            }
            const int count = member->ArrayDim > 1 ? std::min(member->ArrayDim, values[i].count()) : 1;
            for (int k = 0; member->NamePrivate == wanted && k < count; ++k) {
                load_value({member, member->element(member->in(container), k)},
                           member->ArrayDim > 1 ? values[i][k] : values[i], depth + 1);
            }
            start = member;
        }
    }

    void load_value(Place place, DumpValue value, int depth) {
        if (depth > max_value_depth) {
            return;
        }
        if (place.is(Kind::Object) || place.is(Kind::Class)) {
            place.set_object(value.is_text() ? sandbox::load_object(value.text()) : nullptr);
        } else if (value.is_number()) {
            place.is(Kind::Float) || place.is(Kind::Double) ? place.set_number(value.real())
                                                            : place.set_integer(value.integer());
        } else if (value.is_text()) {
            place.is(Kind::Byte) || place.is(Kind::Enum) ? load_enumerator(place, value.text())
                                                         : place.set_text(value.text());
        } else if (place.is(Kind::Struct)) {
            load_members(struct_of(place.property), place.address, value, depth);
        } else if (value.is_list() && (place.is(Kind::Array) || set_layout_of(place.property) != nullptr)) {
            place.clear();
            for (int i = 0; i < value.count(); ++i) {
                place.is(Kind::Array) ? load_value(place.append(), value[i], depth + 1)
                                      : load_element(place, value[i], depth + 1);
            }
        }
    }

    static void load_enumerator(Place place, std::string_view name) {
        const auto* type = static_cast<const UEnum*>(
            place.is(Kind::Enum) ? static_cast<const FEnumProperty*>(place.property)->Enum
                                 : static_cast<const FTargetProperty*>(place.property)->Target);
        if (std::int64_t value = 0; type != nullptr && type->Names.find(name_if_known(name), value)) {
            place.set_integer(value);
        }
    }

    // A map's is a pair of the key and the value.
    void load_element(Place container, DumpValue value, int depth) {
        container.add_element([&](int part, Place place) {
            load_value(place, container.is(Kind::Map) ? value[part] : value, depth);
        });
    }

    std::vector<const Entry*> enums_;
    std::vector<UClass*> classes_;
    std::vector<Entry*> assets_;
    std::unordered_map<const void*, const Entry*> defaults_; // By class, until its default object is loaded.
    std::unordered_map<const Entry*, std::vector<const Entry*>> parts_;
};

} // namespace

void load_objects(const std::vector<Entry*>& entries) {
    ObjectLoader(entries).run();
}

} // namespace sandbox
