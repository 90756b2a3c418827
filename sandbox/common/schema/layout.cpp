// After this pass no property reaches outside its owner, and no shortcut flag promises what its value cannot
// keep.
#include "common/schema/schema.hpp"
#include "common/schema/ue3_flags.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace sandbox {
namespace {

constexpr int max_frame_size = 1 << 20; // Frames live on the machine stack.
constexpr int built_in_opaque_size = 12;
constexpr std::int64_t max_total_size = std::int64_t{1} << 30;

std::int64_t end_of(const PropertySpec& property) {
    return property.offset + std::int64_t{property.size} * property.array_dim;
}

bool owns_memory(const PropertySpec& property) {
    switch (property.kind) {
    case Kind::Struct:
        return property.target.entry->owns_memory;
    case Kind::Optional:
        return owns_memory(property.inner[0]);
    default:
        return (info(property.kind).flags & CPF_NoDestructor) == 0;
    }
}

bool zero_is_valid(const PropertySpec& property) {
    return property.kind == Kind::Struct ? property.target.entry->zero_is_valid : property.kind != Kind::Text;
}

bool collide(const PropertySpec& one, const PropertySpec& other) {
    return one.offset < end_of(other) && other.offset < end_of(one) &&
           !(is_number_like(one.kind) && is_number_like(other.kind));
}

const PropertySpec* inherited_member_in_the_way(const PropertySpec& member, const Entry* super) {
    for (; super != nullptr && super->size > member.offset; super = super->super.entry) {
        for (const PropertySpec& inherited : super->properties) {
            if (collide(member, inherited)) {
                return &inherited;
            }
        }
    }
    return nullptr;
}

int versioned_size(Kind kind, Version version, int name_size) {
    switch (kind) {
    case Kind::Text:
        return version.at_least(5, 4) ? 16 : 24;
    case Kind::LazyObject:
        return version.at_least(5, 3) ? 24 : 28;
    default:
        // A weak pointer, at first a tag, one or two names, and a string.
        return (version.at_least(5, 3) ? 8 : 16) + align_up((version.at_least(5, 1) ? 2 : 1) * name_size, 8) +
               16;
    }
}

class Layout {
public:
    Layout(Schema& schema, Version engine) : schema_(schema), engine_(engine) {}

    void run() {
        for (Entry& entry : schema_.entries) {
            if (entry.is_struct() && !entry.left_out) {
                visit(entry, 0);
            }
        }
        std::int64_t total_size = 0;
        int bodiless_natives = 0;
        for (Entry& entry : schema_.entries) {
            if (entry.left_out) {
                continue;
            }
            // Elements come last, because a struct may hold an array of itself.
            for (PropertySpec& property : entry.properties) {
                measure_or_make_opaque(entry, property, &Layout::measure_elements);
            }
            total_size += entry.type == EntryType::Object ? 0 : entry.meta_class.entry->size;
            total_size += entry.type == EntryType::Class ? entry.size : 0;
            if (total_size > max_total_size) {
                reject(entry, "the types and default objects up to here take more than 1 GiB");
            }
            if (entry.type == EntryType::Function && (entry.flags & FUNC_Native) != 0 &&
                entry.code == nullptr && ++bodiless_natives > max_bodiless_natives) {
                reject(entry, "the dump has more than 65536 native functions");
            }
        }
    }

private:
    static constexpr int too_deep = max_depth;

    // Why a property cannot have its stated type.
    struct Misfit {
        std::string problem;
    };

    // Returns how deeply the struct nests, which is too deep if it leads back to one that is in progress.
    int visit(Entry& entry, int depth) {
        if (const auto known = heights_.find(&entry); known != heights_.end() || depth > max_depth) {
            return known != heights_.end() ? known->second : too_deep;
        }
        heights_[&entry] = too_deep;
        int height = 0;
        if (Entry* super = entry.super.entry; super != nullptr && !super->left_out) {
            height = visit(*super, depth + 1) + 1;
            if (height > max_depth) {
                warn_about(schema_, entry,
                           "its super_struct contains it or nests too deeply, so it inherits nothing");
                entry.super.entry = entry.type == EntryType::Class ? &root_of(entry) : nullptr;
                height = entry.super.entry != nullptr ? visit(*entry.super.entry, 0) + 1 : 0;
            }
        }
        for (PropertySpec& property : entry.properties) {
            const PropertySpec* value = &property;
            while (value->kind == Kind::Optional) {
                value = value->inner.data();
            }
            const int nested = value->kind == Kind::Struct ? visit(*value->target.entry, depth + 1) + 1 : 0;
            if (nested > max_depth) {
                make_opaque(schema_, entry, property, "its struct contains itself or nests too deeply");
            } else {
                height = std::max(height, nested);
            }
        }
        place_members(entry);
        if (!entry.left_out) {
            schema_.layout_order.push_back(&entry);
        }
        return heights_[&entry] = height;
    }

    static Entry& root_of(Entry& type) {
        Entry* root = &type;
        while (root->super.entry != nullptr) {
            root = root->super.entry;
        }
        return *root;
    }

    void measure_or_make_opaque(Entry& owner, PropertySpec& property,
                                void (Layout::*step)(PropertySpec&) const) const {
        try {
            (this->*step)(property);
        } catch (const Misfit& misfit) {
            make_opaque(schema_, owner, property, misfit.problem);
            measure(property);
        }
    }

    // The size that the property's type asks for. Also sets its alignment.
    int natural_size(PropertySpec& property) const {
        property.alignment = std::min(info(property.kind).alignment, schema_.packing);
        if (schema_.is_ue3() && (property.kind == Kind::Bool || property.kind == Kind::Delegate)) {
            property.alignment = property.kind == Kind::Bool ? 4 : schema_.packing;
            return property.kind == Kind::Bool ? 4 : schema_.ue3_delegate_size;
        }
        switch (property.kind) {
        case Kind::Bool:
            if (property.size == automatic) {
                return 1;
            }
            if (property.byte_offset >= property.size || (property.byte_mask & ~property.field_mask) != 0) {
                throw Misfit{"its bit lies outside the bool"};
            }
            return property.size == 2 || property.size == 4 || property.size == 8 ? property.size : 1;
        case Kind::Enum:
        case Kind::Optional: {
            PropertySpec& inner = property.inner[0];
            if (property.kind == Kind::Enum && !is_integer(inner.kind)) {
                throw Misfit{"its container is not an integer"};
            }
            measure(inner);
            inner.offset = 0;
            property.alignment = inner.alignment;
            const bool has_set_flag = property.kind == Kind::Optional && property.size != inner.size;
            return has_set_flag ? align_up(inner.size + 1, inner.alignment) : inner.size;
        }
        case Kind::Struct:
            property.alignment = property.target.entry->alignment;
            return align_up(std::max(property.target.entry->size, property.size == 0 ? 0 : 1),
                            property.alignment);
        case Kind::Text:
        case Kind::LazyObject:
        case Kind::SoftObject:
        case Kind::SoftClass:
            // A studio may have taken a kind from another release, and a dumper may have misread the version.
            for (const int minor : {0, 1, 6}) {
                if (engine_.major == 5 &&
                    property.size == versioned_size(property.kind, {5, minor}, schema_.name_size)) {
                    return property.size;
                }
            }
            return versioned_size(property.kind, property.size == automatic ? engine_ : schema_.version,
                                  schema_.name_size);
        case Kind::Name:
            return schema_.name_size;
        case Kind::Delegate:
            return 8 + schema_.name_size;
        case Kind::Opaque: {
            const int size = property.size != automatic ? property.size : built_in_opaque_size;
            property.alignment = std::clamp(size & -size, 1, schema_.packing);
            return size;
        }
        default:
            return info(property.kind).size;
        }
    }

    [[nodiscard]] std::uint64_t computed_flags(const PropertySpec& property) const {
        if (schema_.is_ue3()) {
            return owns_memory(property) || property.kind == Kind::Delegate ? ue3::CPF_NeedCtorLink : 0;
        }
        if (property.kind == Kind::Struct) {
            const Entry& type = *property.target.entry;
            const auto when = [](bool condition, std::uint64_t flag) { return condition ? flag : 0; };
            return when((type.flags & STRUCT_ZeroConstructor) != 0, CPF_ZeroConstructor) |
                   when((type.flags & STRUCT_IsPlainOldData) != 0, CPF_IsPlainOldData) |
                   when((type.flags & STRUCT_NoDestructor) != 0, CPF_NoDestructor) |
                   when(type.hashable, CPF_HasGetValueTypeHash);
        }
        const std::uint64_t flags = info(property.kind).flags;
        if (property.kind == Kind::Bool && property.field_mask != 0xFF) {
            return flags & ~(CPF_ZeroConstructor | CPF_IsPlainOldData);
        }
        if ((property.kind == Kind::Object || property.kind == Kind::Class) && engine_.at_least(5, 4)) {
            return flags & ~CPF_IsPlainOldData;
        }
        return flags;
    }

    void measure(PropertySpec& property) const {
        const int size = natural_size(property);
        if (property.size == automatic) {
            property.size = size;
            property.flags |= computed_flags(property);
        } else if (property.size != size) {
            throw Misfit{"its size is " + std::to_string(property.size) + " but its type takes " +
                         std::to_string(size) + " bytes"};
        }
        if (schema_.is_ue3()) {
            return; // It has no shortcut flags, and uses their bits otherwise.
        }
        if (owns_memory(property)) {
            property.flags &= ~(CPF_IsPlainOldData | CPF_NoDestructor);
        }
        if (!zero_is_valid(property)) {
            property.flags &= ~CPF_ZeroConstructor;
        }
    }

    void measure_elements(PropertySpec& property) const {
        for (PropertySpec& inner : property.inner) {
            measure(inner);
            measure_elements(inner);
            inner.offset = 0;
        }
        if (property.kind == Kind::Set || property.kind == Kind::Map) {
            property.inner[0].flags |= CPF_HasGetValueTypeHash; // The engine refuses other keys.
        }
    }

    void place_members(Entry& entry) const {
        // An override repeats the parameters of its super instead of inheriting them.
        const Entry* super = entry.type == EntryType::Function ? nullptr : entry.super.entry;
        int shift = 0;
        std::int64_t end = 0;
        if (super != nullptr) {
            end = super->size;
            entry.alignment = std::max(entry.alignment, super->alignment);
            entry.cast_flags |= super->cast_flags;
            entry.native_size = std::max(entry.native_size, super->native_size);
            entry.owns_memory = super->owns_memory;
            entry.zero_is_valid = super->zero_is_valid;
            if (entry.size != automatic) {
                shift = align_up(std::max(0, super->size - entry.assumed_super_size), entry.alignment);
                entry.size += shift;
            }
        }
        const PropertySpec* previous = nullptr;
        for (PropertySpec& property : entry.properties) {
            measure_or_make_opaque(entry, property, &Layout::measure);
            if (schema_.is_ue3() && entry.type != EntryType::Function) {
                share_word(property, std::exchange(previous, &property));
            }
            property.offset = property.offset == automatic
                                  ? align_up(static_cast<int>(end), property.alignment)
                                  : property.offset + shift;
            end = std::min<std::int64_t>(std::max(end, end_of(property)), max_type_size);
            if (entry.size == automatic || entry.type == EntryType::Function) {
                entry.alignment = std::max(entry.alignment, property.alignment);
            }
            entry.owns_memory |= owns_memory(property);
            entry.zero_is_valid &= zero_is_valid(property);
        }
        if (entry.size == automatic) {
            // UE3 leaves the padding to whoever holds the value.
            entry.size = align_up(static_cast<int>(end), schema_.is_ue3() ? 1 : entry.alignment);
        }
        // Another engine version may have smaller reflection objects than the profile does.
        if (entry.code != nullptr) {
            entry.size = std::max(entry.size, entry.native_size);
        }
        if (entry.size > 2 * max_type_size) {
            reject(entry, "it is larger than 32 MiB");
        }
        entry.size = std::max(entry.size, super != nullptr ? super->size : 0);
        if (entry.type == EntryType::Function) {
            check_parameters(entry);
        }
        drop_misplaced_members(entry, super);
        if (entry.type == EntryType::ScriptStruct) {
            entry.flags &= entry.owns_memory ? ~(STRUCT_IsPlainOldData | STRUCT_NoDestructor) : ~0U;
            entry.flags &= entry.zero_is_valid ? ~0U : ~STRUCT_ZeroConstructor;
        }
    }

    // A UE3 bool takes the next bit of the bool before it.
    static void share_word(PropertySpec& property, const PropertySpec* previous) {
        if (property.kind != Kind::Bool || property.offset != automatic) {
            return;
        }
        const std::uint32_t next =
            previous != nullptr && previous->kind == Kind::Bool ? previous->bit_mask << 1 : 0;
        if (next != 0) {
            property.offset = previous->offset;
        }
        property.bit_mask = std::max({property.bit_mask, next, 1U});
    }

    // Why each of the entry's own members cannot be where it is; empty for one that can. Numbers may share
    // bytes, as bit-fields and unions do. Anything else would be corrupted.
    static std::vector<std::string> find_misplaced(const Entry& entry, const Entry* super) {
        std::vector<std::string> problems(entry.properties.size());
        std::vector<std::size_t> order;
        for (std::size_t i = 0; i < entry.properties.size(); ++i) {
            const PropertySpec& member = entry.properties[i];
            if (end_of(member) > entry.size) {
                problems[i] = "it ends at byte " + std::to_string(end_of(member)) +
                              ", outside its owner of " + std::to_string(entry.size) + " bytes";
            } else if (member.offset < entry.native_size) {
                problems[i] =
                    "it lies inside the engine's own first " + std::to_string(entry.native_size) + " bytes";
            } else if (const PropertySpec* other = inherited_member_in_the_way(member, super)) {
                problems[i] = "it overlaps " + other->name;
            } else {
                order.push_back(i);
            }
        }
        std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{entry.properties[i].offset, i}; });
        const PropertySpec* furthest = nullptr;
        for (const std::size_t i : order) {
            const PropertySpec& member = entry.properties[i];
            if (furthest != nullptr && collide(member, *furthest)) {
                problems[i] = "it overlaps " + furthest->name;
            } else if (furthest == nullptr || end_of(member) > end_of(*furthest)) {
                furthest = &member;
            }
        }
        return problems;
    }

    // Without one of its parameters, a function cannot be called.
    void drop_misplaced_members(Entry& entry, const Entry* super) const {
        const std::vector<std::string> problems = find_misplaced(entry, super);
        std::size_t kept = 0;
        for (std::size_t i = 0; i < problems.size(); ++i) {
            PropertySpec& member = entry.properties[i];
            if (problems[i].empty()) {
                std::swap(entry.properties[kept++], member);
            } else if (entry.type == EntryType::Function && (member.flags & CPF_Parm) != 0) {
                return leave_out(schema_, entry, "property " + member.name + ": " + problems[i]);
            } else {
                warn_about(schema_, entry,
                           "property " + member.name + ": " + problems[i] + ", so it is left out");
            }
        }
        entry.properties.resize(kept);
    }

    void check_parameters(Entry& function) const {
        const auto is_parameter = [](const PropertySpec& it) { return (it.flags & CPF_Parm) != 0; };
        if (!std::ranges::is_partitioned(function.properties, is_parameter)) {
            const std::vector<PropertySpec> all = function.properties;
            std::ranges::partition_copy(
                all, function.properties.begin(),
                function.properties.begin() + std::ranges::count_if(all, is_parameter), is_parameter);
        }
        int parameters = 0;
        int results = 0;
        std::int64_t end = 0;
        for (PropertySpec& property : function.properties) {
            if (!is_parameter(property)) {
                // Games have locals that kept the flags of the pin that they were made for.
                property.flags &= ~(CPF_OutParm | CPF_ReturnParm);
                continue;
            }
            ++parameters;
            results += (property.flags & CPF_ReturnParm) != 0 ? 1 : 0;
            end = std::max(end, end_of(property));
            if ((property.flags & (CPF_OutParm | CPF_ReturnParm)) == CPF_OutParm) {
                function.flags |= FUNC_HasOutParms; // Without it ProcessEvent would chain no out record.
            }
        }
        if (function.size > max_frame_size || parameters > 0xFF || end >= 0xFFFF) {
            return leave_out(schema_, function,
                             "it has more than 255 parameters, 64 KiB of them or a frame of 1 MiB");
        }
        if (results > 1) {
            return leave_out(schema_, function, "it has two return values");
        }
        function.size = std::max(function.size, static_cast<int>(end));
        // ProcessEvent copies the caller's bytes over all that lies before the last parameter's end.
        std::erase_if(function.properties, [&](const PropertySpec& local) {
            const bool is_in_the_way = !is_parameter(local) && local.offset < end;
            if (is_in_the_way) {
                warn_about(schema_, function,
                           "property " + local.name +
                               ": it is a local among the parameters, so it is left out");
            }
            return is_in_the_way;
        });
    }

    Schema& schema_;
    Version engine_;
    std::unordered_map<const Entry*, int> heights_;
};

} // namespace

void lay_out(Schema& schema, Version engine) {
    Layout(schema, engine).run();
}

} // namespace sandbox
