#include "engine/ue3/survey.hpp"

#include "base/letter_case.hpp"
#include "engine/values.hpp"

namespace uthunk::engine::ue3 {
namespace {

using discovery::as_address;
using discovery::Image;
using discovery::is_pointer;
using discovery::peek;
using discovery::peek_slot;

constexpr std::int32_t fewest_entries = 256;
constexpr std::int32_t most_entries = 1 << 24;
constexpr std::size_t longest_known_name = 64;
constexpr int max_class_depth = 64;

bool is_table(const TArray& table) {
    return table.count >= fewest_entries && table.count <= table.capacity && table.capacity <= most_entries &&
           is_pointer(as_address(table.data));
}

template <class Read>
std::string text_of(Address entry, const Layout::Names& shape, Read read) {
    const bool wide = shape.always_wide || (read(entry + static_cast<Address>(shape.header)) & 1U) != 0;
    std::string text;
    for (Address place = entry + static_cast<Address>(shape.array_text); text.size() < longest_known_name;
         place += wide ? 2 : 1) {
        const unsigned letter = read(place) | (wide ? unsigned{read(place + 1)} << 8U : 0);
        if (letter == 0 || letter > 0x7F) {
            return letter == 0 ? text : "";
        }
        text += static_cast<char>(letter);
    }
    return "";
}

bool starts_with_known_names(Address entries, const Layout::Names& shape) {
    const auto read = [](Address address) { return peek<std::uint8_t>(address); };
    return text_of(peek_slot(entries, 0), shape, read) == "None" &&
           text_of(peek_slot(entries, 1), shape, read) == "ByteProperty" &&
           text_of(peek_slot(entries, 2), shape, read) == "IntProperty";
}

// The word is twice the index, plus one for wide text. Where all text is wide it may be the index alone.
bool numbers_its_entries(Address entries, const Layout::Names& shape) {
    for (int index = 0; index < 32; ++index) {
        const Address entry = peek_slot(entries, index);
        const auto word = peek<std::int32_t>(entry, shape.header);
        if (entry != 0 && word >> 1 != index && (!shape.always_wide || word != index)) {
            return false;
        }
    }
    return true;
}

template <class Test>
Address find_table(const Image& image, Test test) {
    Address found = 0;
    image.scan(4, sizeof(TArray), [&](Address address, const std::byte* bytes) {
        const auto table = load<TArray>(bytes);
        found = is_table(table) && !image.holds(as_address(table.data)) && test(address) ? address : 0;
        return found != 0;
    });
    return found;
}

} // namespace

std::optional<Layout::Names> names_at(Address table) {
    const auto array = peek<TArray>(table);
    const Address first = is_table(array) ? peek<Address>(as_address(array.data)) : 0;
    for (int text = 4; is_pointer(first) && text <= 0x30; text += 4) {
        if (peek<char>(first, text) != 'N') {
            continue;
        }
        for (int header = 0; header < text; header += 4) {
            const Layout::Names shape{.table = reinterpret_cast<const void*>(table),
                                      .header = header,
                                      .array_text = text,
                                      .always_wide = peek<char>(first, text + 1) == 0};
            if (numbers_its_entries(as_address(array.data), shape) &&
                starts_with_known_names(as_address(array.data), shape)) {
                return shape;
            }
        }
    }
    return std::nullopt;
}

std::optional<Layout::Names> find_names(const Image& image) {
    return names_at(find_table(image, [](Address table) { return names_at(table).has_value(); }));
}

std::optional<int> index_offset_in(const Image& image, Address table) {
    const auto array = peek<TArray>(table);
    const auto first =
        peek<std::array<Address, fewest_entries>>(is_table(array) ? as_address(array.data) : 0);
    if (std::ranges::count(first, 0U) > fewest_entries / 2 ||
        !std::ranges::all_of(
            first, [&](Address object) { return object == 0 || image.holds(peek<Address>(object)); })) {
        return std::nullopt;
    }
    for (int offset = 8; offset <= 0x60; offset += 4) {
        std::int32_t index = -1;
        if (std::ranges::all_of(first, [&](Address object) {
                ++index;
                return object == 0 || peek<std::int32_t>(object, offset) == index;
            })) {
            return offset;
        }
    }
    return std::nullopt;
}

Address find_objects(const Image& image) {
    return find_table(image, [&](Address table) { return index_offset_in(image, table).has_value(); });
}

Survey::Survey(const Layout& layout, Address table) : layout_(layout) {
    const auto array = peek<TArray>(table);
    objects.resize(is_table(array) ? static_cast<std::size_t>(array.count) : 0);
    if (!os::try_read(as_address(array.data), objects.data(), objects.size() * sizeof(Address))) {
        objects.clear();
    }
    std::erase(objects, 0U);
}

const std::string& Survey::name_at(Address fname) {
    const auto id = pages_.read<std::uint32_t>(fname);
    const auto [known, is_new] = texts_.try_emplace(id);
    const auto table = pages_.read<TArray>(reinterpret_cast<Address>(layout_.names.table));
    if (is_new && id < static_cast<std::uint32_t>(table.count)) {
        known->second = base::lower_case(
            text_of(pages_.read<Address>(as_address(table.data), std::ptrdiff_t{id} * 8), layout_.names,
                    [&](Address address) { return pages_.read<std::uint8_t>(address); }));
    }
    return known->second;
}

bool Survey::is_named(Address object, std::string_view name) {
    return read<std::uint32_t>(object, layout_.object.name + 4) == 0 &&
           name_at(object + static_cast<Address>(layout_.object.name)) == base::lower_case(name);
}

Address Survey::find(std::string_view path) {
    if (by_name_.empty()) {
        // Most objects have a number behind their name, and no known one does.
        for (const Address object : objects) {
            if (read<std::uint32_t>(object, layout_.object.name + 4) == 0) {
                by_name_.emplace(name_at(object + static_cast<Address>(layout_.object.name)), object);
            }
        }
    }
    const auto has_path = [&](Address object) {
        for (std::string_view rest = path; is_named(object, rest.substr(rest.rfind('.') + 1));) {
            object = read<Address>(object, layout_.object.outer);
            if (rest.find('.') == std::string_view::npos) {
                return object == 0;
            }
            rest = rest.substr(0, rest.rfind('.'));
        }
        return false;
    };
    const auto [first, last] = by_name_.equal_range(base::lower_case(path.substr(path.rfind('.') + 1)));
    const auto found = std::find_if(first, last, [&](const auto& entry) { return has_path(entry.second); });
    return found != last ? found->second : 0;
}

bool Survey::derives_from(Address type, Address base) {
    for (int depth = 0; type != 0 && type != base && depth < max_class_depth; ++depth) {
        type = read<Address>(type, layout_.structure.super);
    }
    return type != 0 && type == base;
}

} // namespace uthunk::engine::ue3
