#include "ffi/layout.hpp"

#include "base/log.hpp"

#include <algorithm>

namespace uthunk::ffi {
namespace {

using jit::CClass;

std::int64_t round_up(std::int64_t value, std::int64_t unit) {
    return (value + unit - 1) / unit * unit;
}

void mark(ByteClasses& classes, std::int64_t begin, std::int64_t end, CClass with) {
    for (std::int64_t byte = begin; byte < std::min<std::int64_t>(end, 16); ++byte) {
        CClass& known = classes.bytes[static_cast<std::size_t>(byte)];
        known = std::max(known, with);
    }
}

void classify(ByteClasses& classes, const Type* type, std::int64_t offset) {
    const std::int64_t size = type->size();
    if (size <= 0 || offset >= 16) {
        return;
    }
    if (type->kind == Kind::array || type->kind == Kind::complex) {
        for (std::int64_t step = 0; step < std::min<std::int64_t>(size, 16); step += type->target->size()) {
            classify(classes, type->target, offset + step);
        }
        return;
    }
    const bool is_record = type->kind == Kind::record;
    const std::uint32_t natural =
        is_record ? type->record->classes.natural_alignment : type->plain->alignment();
    classes.natural_alignment = std::max(classes.natural_alignment, natural);
    if (offset % natural != 0 || type->kind == Kind::opaque) {
        mark(classes, offset, offset + size, CClass::memory);
    } else if (is_record) {
        for (std::int64_t byte = 0; byte < 16; ++byte) {
            mark(classes, offset + byte, offset + byte + 1,
                 type->record->classes.bytes[static_cast<std::size_t>(byte)]);
        }
    } else if (type->kind == Kind::floating || (type->kind == Kind::vector && size >= 8)) {
        mark(classes, offset, offset + std::min<std::int64_t>(size, 8), CClass::sse);
        mark(classes, offset + 8, offset + size, CClass::sse_upper);
    } else {
        mark(classes, offset, offset + size, CClass::integer);
    }
}

// Positions are in bits.
class Placer {
public:
    Placer(bool is_union, const LayoutRules& rules) : is_union_(is_union), rules_(rules) {}

    std::int64_t place(const DeclaredField& field) {
        if (is_union_) {
            next_ = unit_end_ = unit_size_ = 0;
        }
        const std::int64_t position = field.bits < 0                ? place_whole(field)
                                      : rules_.microsoft_bit_fields ? place_microsoft_bits(field)
                                                                    : place_gcc_bits(field);
        end = std::max({end, next_, is_union_ ? 0 : unit_end_});
        return position;
    }

    std::int64_t end = 0;
    std::uint32_t alignment = 1;

private:
    [[nodiscard]] bool is_packed(const DeclaredField& field) const {
        return field.is_packed || rules_.is_packed;
    }

    [[nodiscard]] std::uint32_t capped(std::uint32_t wanted) const {
        return rules_.pack != 0 ? std::min(wanted, rules_.pack) : wanted;
    }

    [[nodiscard]] std::uint32_t alignment_of(const DeclaredField& field) const {
        return capped(std::max(is_packed(field) ? 1 : field.type->alignment(), field.alignment));
    }

    void align(std::uint32_t bytes) { next_ = round_up(next_, std::int64_t{8} * bytes); }

    void start_unit(const DeclaredField& field) {
        next_ = std::max(next_, unit_end_);
        unit_size_ = 0;
        align(alignment_of(field));
        alignment = std::max(alignment, alignment_of(field));
    }

    std::int64_t advance(std::int64_t bits) { return std::exchange(next_, next_ + bits); }

    std::int64_t place_whole(const DeclaredField& field) {
        start_unit(field);
        return advance(8 * std::max<std::int64_t>(field.type->size(), 0));
    }

    std::int64_t place_gcc_bits(const DeclaredField& field) {
        const std::uint32_t natural = field.type->alignment();
        if (field.alignment != 0) {
            align(capped(field.alignment));
        }
        const bool straddles = next_ % (std::int64_t{8} * natural) + field.bits > 8 * field.type->size();
        if (field.bits == 0 || (straddles && !is_packed(field) && rules_.pack == 0)) {
            align(natural);
        }
        if (!field.name.empty()) {
            alignment = std::max({alignment, alignment_of(field), rules_.pack != 0 ? capped(natural) : 1});
        }
        return advance(field.bits);
    }

    // Neighbours share a unit only while their types have one size.
    std::int64_t place_microsoft_bits(const DeclaredField& field) {
        const std::int64_t size = 8 * field.type->size();
        if (field.bits == 0) {
            if (unit_size_ != 0) {
                start_unit(field);
                alignment = std::max(alignment, capped(field.type->alignment()));
            }
        } else if (size != unit_size_ || next_ + field.bits > unit_end_) {
            start_unit(field);
            unit_size_ = size;
            unit_end_ = next_ + size;
        }
        return advance(field.bits);
    }

    bool is_union_;
    LayoutRules rules_;
    std::int64_t next_ = 0;
    std::int64_t unit_end_ = 0;
    std::int64_t unit_size_ = 0;
};

// The first of two equal names stays.
void name_fields(Types& types, Record& record, const Field& field) {
    if (!field.name.empty()) {
        record.named_fields.emplace(field.name, field);
        return;
    }
    for (auto [name, inner] : field.type->record->named_fields) {
        inner.offset += field.offset;
        inner.type = types.qualified(inner.type, field.type->qualifiers);
        record.named_fields.emplace(name, std::move(inner));
    }
    record.constants.insert(field.type->record->constants.begin(), field.type->record->constants.end());
}

} // namespace

void lay_out(Types& types, Record& record, std::span<const DeclaredField> fields, const LayoutRules& rules) {
    Placer placer(record.is_union, rules);
    for (const DeclaredField& declared : fields) {
        Type* type = declared.type;
        const bool is_tail = type->kind == Kind::array && &declared == &fields.back() && !record.is_union;
        if (!is_tail && (type->size() == unknown || type->is_variable())) {
            fail("size of C type is unknown or too large: member '{}' is a '{}'", declared.name,
                 describe(type));
        }
        const std::int64_t position = placer.place(declared);
        if (declared.bits < 0) {
            classify(record.classes, type, position / 8);
        } else if (declared.bits > 0) {
            mark(record.classes, position / 8, (position + declared.bits + 7) / 8, CClass::integer);
        }
        if (declared.bits < 0 || !declared.name.empty()) {
            record.fields.push_back({declared.name, type, position / 8,
                                     static_cast<std::uint8_t>(position % 8),
                                     static_cast<std::uint8_t>(std::max(declared.bits, 0))});
            name_fields(types, record, record.fields.back());
        }
        record.is_variable = type->is_variable();
        record.has_const_member = record.has_const_member || type->is_read_only();
        record.depth =
            std::max(record.depth, 1 + (type->record != nullptr ? type->record->depth : type->depth));
    }
    if (record.depth > max_nesting) {
        fail("the type is nested more than {} levels deep", max_nesting);
    }
    record.alignment = std::max(placer.alignment, rules.alignment);
    const std::int64_t size = round_up((placer.end + 7) / 8, record.alignment);
    if (size > max_size) {
        fail("size of C type is unknown or too large: the limit is {} bytes", max_size);
    }
    record.size = size;
}

jit::CValue passing_of(const Type* type) {
    if (type->kind == Kind::nothing) {
        return {};
    }
    jit::CValue value{type->storage(), static_cast<std::uint32_t>(type->size()), type->plain->alignment()};
    value.is_vector = type->kind == Kind::vector;
    ByteClasses classes;
    classify(classes, type, 0);
    for (std::size_t byte = 0; byte < classes.bytes.size(); ++byte) {
        value.halves[byte / 8] = std::max(value.halves[byte / 8], classes.bytes[byte]);
    }
    return value;
}

} // namespace uthunk::ffi
