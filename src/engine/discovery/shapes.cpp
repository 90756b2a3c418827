#include "engine/discovery/shapes.hpp"

#include "engine/names.hpp"
#include "engine/object.hpp"

#include <array>
#include <unordered_map>

namespace uthunk::engine::discovery {
namespace {

// The members that are read before the version is known are the same in all of them.
constexpr Layout common;

constexpr std::uint32_t max_name_blocks = 8192;
constexpr std::size_t name_block_size = NameHeader::stride << NameHeader::block_shift;
constexpr int max_class_depth = 64;

bool is_plausible(const ObjectChunks& array) {
    if (array.chunks == nullptr || array.max_chunks <= 0 || array.chunk_count <= 0 ||
        array.chunk_count > array.max_chunks || array.count < 16 || array.capacity % array.max_chunks != 0) {
        return false;
    }
    const std::int64_t per_chunk = array.capacity / array.max_chunks;
    return per_chunk >= 0x400 && array.count <= per_chunk * array.chunk_count;
}

bool first_objects_know_their_index(Address chunk, const Layout::Item& item) {
    for (std::int32_t index = 0; index < 8; ++index) {
        const auto object = peek<Address>(chunk, index * item.size + item.object);
        if (peek<Address>(object) == 0 || peek<std::int32_t>(object, common.object.index) != index) {
            return false;
        }
    }
    return true;
}

// Empty for a wide or unreadable entry: no landmark has such a name.
std::string entry_text(Address entry) {
    const auto header = peek<NameHeader>(entry);
    std::string text(header.wide() ? 0 : header.length(), '\0');
    return os::try_read(entry + sizeof header, text.data(), text.size()) ? text : "";
}

// The two words before the block pointers.
struct PoolCursor {
    std::uint32_t block;
    std::uint32_t offset;
    Address first_block;
};

bool is_name_pool(const PoolCursor& pool, Address blocks) {
    return pool.block < max_name_blocks && pool.offset <= name_block_size && pool.first_block != 0 &&
           (pool.block != 0 || pool.offset != 0) && entry_text(pool.first_block) == "None" &&
           entry_text(pool.first_block + 6) == "ByteProperty" &&
           peek_slot(blocks, static_cast<int>(pool.block)) != 0;
}

// Maps the ids of the names in `wanted` to their text, in one pass over the pool.
std::unordered_map<std::uint32_t, std::string_view> find_name_ids(Address blocks,
                                                                  std::span<const std::string_view> wanted) {
    std::unordered_map<std::uint32_t, std::string_view> ids;
    const auto cursor = peek<PoolCursor>(blocks, -8);
    std::string block;
    for (std::uint32_t index = 0; index <= cursor.block && index < max_name_blocks; ++index) {
        block.resize(index == cursor.block ? std::min<std::size_t>(cursor.offset, name_block_size)
                                           : name_block_size);
        if (!os::try_read(peek_slot(blocks, static_cast<int>(index)), block.data(), block.size())) {
            continue;
        }
        for (std::size_t offset = 0; offset + sizeof(NameHeader) <= block.size();) {
            const auto header = load<NameHeader>(&block[offset]);
            const std::size_t size = header.length() * (header.wide() ? 2 : 1);
            const std::string_view text = std::string_view(block).substr(offset + sizeof header, size);
            for (const std::string_view name : wanted) {
                if (equal_ignoring_case(text, name)) {
                    ids.emplace((index << NameHeader::block_shift) + offset / NameHeader::stride, name);
                }
            }
            offset += sizeof header + size + size % NameHeader::stride;
        }
    }
    return ids;
}

class LandmarkSearch {
public:
    explicit LandmarkSearch(Address name_blocks) : names_(find_name_ids(name_blocks, wanted_names)) {}

    void visit(Address object) {
        const auto head = peek<std::array<std::byte, 0x28>>(object);
        const auto type = load<Address>(head.data(), common.object.type);
        const auto flags = load<std::uint32_t>(head.data(), common.object.flags);
        const std::string_view name = text_of(load<FName>(head.data(), common.object.name));
        if (name == "Actor" && name_of(type) == "Class") {
            found.actor_class = object;
        } else if (name == "Guid" && name_of(type) == "ScriptStruct") {
            found.guid_struct = object;
        } else if (name == "Default__Object") {
            found.plain_object = object;
        } else if (name == "Default__GameEngine") {
            found.default_engine = object;
        } else if (name == "Len" &&
                   name_of(load<Address>(head.data(), common.object.outer)) == "KismetStringLibrary") {
            found.string_length = object;
        } else if ((flags & (object_flag::class_default | object_flag::archetype | object_flag::unusable)) ==
                       0 &&
                   is_game_engine(type)) {
            found.live_engine = object;
        }
    }

    Landmarks found;

private:
    static constexpr std::array<std::string_view, 9> wanted_names{"Actor",
                                                                  "Class",
                                                                  "Guid",
                                                                  "ScriptStruct",
                                                                  "Default__Object",
                                                                  "Default__GameEngine",
                                                                  "Len",
                                                                  "KismetStringLibrary",
                                                                  "GameEngine"};

    std::string_view text_of(FName name) const {
        const auto known = names_.find(name.id);
        return known != names_.end() && name.number == 0 ? known->second : "";
    }

    std::string_view name_of(Address object) const {
        return text_of(peek<FName>(object, common.object.name));
    }

    bool is_game_engine(Address type) {
        const auto [known, is_new] = engine_classes_.try_emplace(type, false);
        for (int depth = 0; is_new && type != 0 && !known->second && depth < max_class_depth; ++depth) {
            known->second = name_of(type) == "GameEngine";
            type = peek<Address>(type, common.structure.super);
        }
        return known->second;
    }

    std::unordered_map<std::uint32_t, std::string_view> names_;
    std::unordered_map<Address, bool> engine_classes_;
};

// Guid is four int32 in a row.
bool guid_fits(const Layout& layout, Address guid) {
    const Layout::Property& at = layout.property;
    auto property = peek<Address>(guid, layout.structure.properties);
    for (std::int32_t offset = 0; offset < 16; offset += 4) {
        const auto cast_flags =
            peek<std::uint64_t>(peek<Address>(property, at.type),
                                at.is_object ? layout.type.cast_flags : layout.field_class_cast_flags);
        const std::uint64_t expected = bit(Cast::int32) | bit(Cast::property);
        if ((cast_flags & expected) != expected || peek<std::int32_t>(property, at.offset) != offset ||
            peek<std::int32_t>(property, at.element_size) != 4 ||
            peek<std::int32_t>(property, at.array_dim) != 1) {
            return false;
        }
        property = peek<Address>(property, at.next);
    }
    return property == 0 && peek<std::int32_t>(guid, layout.structure.size) == 16;
}

} // namespace

std::optional<ObjectArray> object_array_at(Address address) {
    const auto array = peek<ObjectChunks>(address, ObjectChunks::offset);
    if (is_plausible(array)) {
        for (const Layout& layout : {stock_layouts().front(), stock_layouts().back()}) {
            if (first_objects_know_their_index(peek<Address>(reinterpret_cast<Address>(array.chunks)),
                                               layout.item)) {
                return ObjectArray{address, layout.item};
            }
        }
    }
    return std::nullopt;
}

std::optional<ObjectArray> find_object_array(const Image& image) {
    const Address chunks =
        image.scan(true, 4, sizeof(ObjectChunks), [](Address address, const std::byte* bytes) {
            return is_plausible(load<ObjectChunks>(bytes)) && object_array_at(address - ObjectChunks::offset);
        });
    return chunks != 0 ? object_array_at(chunks - ObjectChunks::offset) : std::nullopt;
}

Address name_blocks_of(Address pool) {
    // The pool starts with a lock, whose size depends on the system.
    for (Address blocks = pool + 0x10; blocks <= pool + 0x80; blocks += 8) {
        if (is_name_pool(peek<PoolCursor>(blocks, -8), blocks)) {
            return blocks;
        }
    }
    return 0;
}

Address find_name_blocks(const Image& image) {
    const Address cursor =
        image.scan(true, 8, sizeof(PoolCursor), [](Address address, const std::byte* bytes) {
            return is_name_pool(load<PoolCursor>(bytes), address + 8);
        });
    return cursor != 0 ? cursor + 8 : 0;
}

Landmarks find_landmarks(const ObjectArray& objects, Address name_blocks) {
    const auto array = peek<ObjectChunks>(objects.address, ObjectChunks::offset);
    if (!is_plausible(array)) {
        return {};
    }
    LandmarkSearch search(name_blocks);
    const std::int32_t per_chunk = array.capacity / array.max_chunks;
    const auto item_size = static_cast<std::size_t>(objects.item.size);
    std::vector<std::byte> items;
    for (int chunk = 0; chunk * per_chunk < array.count; ++chunk) {
        items.resize(static_cast<std::size_t>(std::min(per_chunk, array.count - chunk * per_chunk)) *
                     item_size);
        if (!os::try_read(peek_slot(reinterpret_cast<Address>(array.chunks), chunk), items.data(),
                          items.size())) {
            continue;
        }
        for (std::size_t offset = 0; offset < items.size(); offset += item_size) {
            if (const auto object = load<Address>(&items[offset], objects.item.object); object != 0) {
                search.visit(object);
                search.found.highest_serial = std::max(
                    search.found.highest_serial, load<std::int32_t>(&items[offset], objects.item.serial));
            }
        }
    }
    return search.found;
}

bool layout_fits(const Layout& layout, const ObjectArray& objects, const Landmarks& landmarks) {
    const auto object_class = peek<Address>(landmarks.plain_object, layout.object.type);
    return layout.item.object == objects.item.object && guid_fits(layout, landmarks.guid_struct) &&
           peek<std::uint64_t>(landmarks.actor_class, layout.type.cast_flags) == bit(Cast::actor) &&
           peek<Address>(object_class, layout.type.default_object) == landmarks.plain_object &&
           peek<std::int32_t>(objects.address, layout.serial_counter) >=
               std::max(landmarks.highest_serial, 1);
}

std::optional<Version> find_version(const Image& image) {
    // Such as "++UE5+Release-5.6".
    constexpr std::u16string_view marker = u"+Release-";
    using Text = std::array<char16_t, marker.size() + 4>;
    const auto digit = [](char16_t unit) { return unit >= u'0' && unit <= u'9' ? unit - u'0' : -1; };
    Version version;
    const Address found = image.scan(false, 2, sizeof(Text), [&](Address, const std::byte* bytes) {
        const auto text = load<Text>(bytes);
        if (text[0] != marker[0] || !std::u16string_view(text.data(), text.size()).starts_with(marker)) {
            return false;
        }
        const char16_t* number = &text[marker.size()];
        version = {digit(number[0]),
                   digit(number[3]) < 0 ? digit(number[2]) : 10 * digit(number[2]) + digit(number[3])};
        return version.major >= 4 && number[1] == u'.' && digit(number[2]) >= 0;
    });
    return found != 0 ? std::optional(version) : std::nullopt;
}

} // namespace uthunk::engine::discovery
