#include "common/schema/ue3_dump.hpp"

#include "common/schema/ue3_flags.hpp"

#include <unordered_map>
#include <unordered_set>

namespace sandbox::ue3 {
namespace {

using Index = std::unordered_map<std::string, const Entry*>;

Index index_of(const Schema& schema) {
    Index index;
    for (const Entry& entry : schema.entries) {
        index.emplace(lower_case(entry.path), &entry);
    }
    return index;
}

const Entry* find(const Index& index, const std::string& path) {
    const auto found = index.find(lower_case(path));
    return found != index.end() ? found->second : nullptr;
}

bool is_reflection_class(const std::string& path, const Index& built_in, const Index& dump, int depth = 0) {
    const Entry* type = find(built_in, path) != nullptr ? find(built_in, path) : find(dump, path);
    return type != nullptr && type->type == EntryType::Class && depth < max_depth &&
           (type->path == "Core.Field" || is_reflection_class(type->super.path, built_in, dump, depth + 1));
}

bool starts_with_pointer(Kind kind) {
    return kind == Kind::Delegate || info(kind).alignment == 8;
}

// The size that the dump gives its delegates, or 0.
int delegate_size(const Schema& dump) {
    for (const Entry& entry : dump.entries) {
        for (const PropertySpec& property : entry.properties) {
            const PropertySpec& value = property.inner.empty() ? property : property.inner[0];
            if (value.kind == Kind::Delegate && value.size >= 16 && value.size <= 64) {
                return value.size;
            }
        }
    }
    return 0;
}

// A built-in native gives way where the dump uses its index for another function.
void free_native_indices(Schema& schema) {
    std::unordered_set<int> taken;
    for (const Entry& entry : schema.entries) {
        if (entry.from_dump) {
            taken.insert(entry.native_index);
        }
    }
    int spare = native_index_limit - 1;
    for (Entry& entry : schema.entries) {
        while (!entry.from_dump && entry.native_index != 0 && !taken.insert(entry.native_index).second) {
            entry.native_index = spare >= first_native_index ? spare-- : 0;
        }
    }
}

std::deque<Entry> entries_to_merge(const Schema& built_in, const Schema& dump) {
    const Index ours = index_of(built_in);
    const Index theirs = index_of(dump);
    std::deque<Entry> kept;
    for (const Entry& entry : dump.entries) {
        const std::string path = lower_case(entry.path);
        const bool is_ours = ours.contains(path);
        if (is_ours && path.starts_with("sandbox.")) {
            continue; // A dump of the sandbox has its own content, but without the code.
        }
        const bool is_compiled_in = path == "core.object" || is_reflection_class(path, ours, theirs);
        if (is_compiled_in && is_ours) {
            continue;
        }
        Entry& copy = kept.emplace_back(entry);
        if (is_compiled_in) {
            copy.properties.clear();
            copy.size = automatic;
        }
        if (const Entry* super = find(theirs, entry.super.path)) {
            copy.assumed_super_size = super->size;
        }
        if (entry.type == EntryType::Class) {
            copy.flags |= CLASS_Native;
        }
    }
    return kept;
}

} // namespace

const char* profile_for(const Schema& dump) {
    if (!dump.is_ue3()) {
        throw SchemaError("it is a dump of engine " + std::to_string(dump.version.major) + '.' +
                          std::to_string(dump.version.minor) + ", not of UE3");
    }
    int unaligned = 0;
    int padded = 0;
    bool has_wide_values = delegate_size(dump) == 24;
    for (const Entry& entry : dump.entries) {
        std::int64_t end = 0;
        for (const PropertySpec& property : entry.properties) {
            if (starts_with_pointer(property.kind) && property.offset % 8 != 0) {
                ++unaligned;
            } else if (starts_with_pointer(property.kind) &&
                       align_up<std::int64_t>(end, 4) + 4 == property.offset) {
                ++padded;
            }
            has_wide_values |= property.kind == Kind::UInt64;
            end = property.offset + std::int64_t{property.size} * property.array_dim;
        }
    }
    // Unreflected members can look like padding, and a game may pack a few types by hand.
    return padded > unaligned || (unaligned == 0 && has_wide_values) ? "ue3-pack8" : "ue3";
}

void merge_dump(Schema& built_in, Schema dump) {
    if (dump.is_ue3()) {
        if (const int size = delegate_size(dump)) {
            built_in.ue3_delegate_size = size;
        }
        dump.entries = entries_to_merge(built_in, dump);
    }
    merge(built_in, std::move(dump)); // It rejects another generation.
    free_native_indices(built_in);
}

} // namespace sandbox::ue3
