#include "ffi/types.hpp"

#include "base/log.hpp"

#include <algorithm>
#include <bit>

namespace uthunk::ffi {
namespace {

Type model_of(Kind kind, CKind storage, std::int64_t size, std::int64_t alignment, Type* target = nullptr) {
    Type type;
    type.kind = kind;
    type.own_storage = storage;
    type.own_size = size;
    type.own_alignment = static_cast<std::uint32_t>(alignment);
    type.target = target;
    if (target != nullptr) {
        const bool embeds_record = kind == Kind::array && target->record != nullptr;
        type.depth = 1 + (embeds_record ? target->record->depth : target->depth);
    }
    return type;
}

// Fills in what the stubs compare when a cdata is passed for an integer, a pointer or a struct.
void describe_for_stubs(Type& type) {
    Type* value = type.referent();
    const bool is_pointer = type.kind == Kind::pointer && type.own_size == 8;
    const Type* target = is_pointer || value->kind == Kind::array ? value->target
                         : value->kind == Kind::record            ? value
                                                                  : nullptr;
    type.points_to = target != nullptr ? target->plain : nullptr;
    type.target_qualifiers = target != nullptr ? target->qualifiers : 0;
    type.integer_size = type.kind == Kind::integer ? static_cast<std::uint8_t>(type.own_size) : 0;
    type.holds = value->kind == Kind::record ? value->plain : nullptr;
}

std::string qualifier_words(const Type* type) {
    return std::string((type->qualifiers & is_const) != 0 ? "const " : "") +
           ((type->qualifiers & is_volatile) != 0 ? "volatile " : "");
}

} // namespace

Types::Types(World* world) : world_(world) {
    const auto basic = [this](Kind kind, CKind storage, std::int64_t size, const char* name) {
        Type model = model_of(kind, storage, size, std::clamp<std::int64_t>(size, 1, 16));
        model.name = name;
        return add(model);
    };
    constexpr std::array names{"void", "bool",         "char",    "unsigned char", "short", "unsigned short",
                               "int",  "unsigned int", "int64_t", "uint64_t",      "float", "double"};
    scalars_[0] = basic(Kind::nothing, CKind::none, unknown, names[0]);
    for (std::size_t index = 1; index < names.size(); ++index) {
        const auto storage = static_cast<CKind>(index);
        const Kind kind = is_integer(storage) ? Kind::integer
                          : is_float(storage) ? Kind::floating
                                              : Kind::boolean;
        scalars_[index] = basic(kind, storage, size_of(storage), names[index]);
    }
    scalars_[names.size()] = pointer_to(scalars_[0]);
    ctype = basic(Kind::ctype, CKind::none, unknown, "ctype");
    wide_boolean = basic(Kind::boolean, CKind::u32, 4, "bool");
    long_double = on_windows ? of(CKind::f64) : basic(Kind::opaque, CKind::block, 16, "long double");
    int128 = basic(Kind::opaque, CKind::block, 16, "__int128");
    int256 = basic(Kind::opaque, CKind::block, 32, "int256_t");
    float128 = basic(Kind::opaque, CKind::block, 16, "__float128");
    declare_built_ins();
}

Types::~Types() = default;

void Types::declare_built_ins() {
    const auto name = [this](Type* type, std::initializer_list<const char*> names) {
        for (const char* each : names) {
            symbols.emplace(each, Symbol{.type = type});
        }
    };
    for (const int size : {1, 2, 4, 8}) {
        name(integer(size, false), {fmt::format("int{}_t", 8 * size).c_str()});
        name(integer(size, true), {fmt::format("uint{}_t", 8 * size).c_str()});
    }
    name(of(CKind::i64), {"intptr_t", "ssize_t", "ptrdiff_t"});
    name(of(CKind::u64), {"uintptr_t", "size_t"});
    name(of(on_windows ? CKind::u16 : CKind::i32), {"wchar_t"});
    name(of(CKind::pointer), {"va_list", "__builtin_va_list", "__gnuc_va_list"});
    name(of(CKind::f32), {"_Float32"});
    name(of(CKind::f64), {"_Float64", "_Float32x"});
    name(long_double, {"_Float64x"});
    name(float128, {"_Float128", "__float128"});
    name(int128, {"__int128_t", "__uint128_t"});
}

Type* Types::add(const Type& model) {
    if (model.depth > max_nesting) {
        fail("the type is nested more than {} levels deep", max_nesting);
    }
    if (types_.size() >= max_types) {
        fail("there are more than {} C types", max_types);
    }
    Type& type = types_.emplace_back(model);
    type.world = world_;
    type.plain = model.plain != nullptr ? model.plain : &type;
    describe_for_stubs(type);
    return &type;
}

Type* Types::intern(const Key& key, const Type& model) {
    const auto found = derived_.find(key);
    return found != derived_.end() ? found->second : derived_.emplace(key, add(model)).first->second;
}

Type* Types::integer(std::int64_t size, bool is_unsigned) const {
    const auto rank = static_cast<std::size_t>(std::countr_zero(static_cast<std::uint64_t>(size)));
    return size == 32   ? int256
           : size == 16 ? int128
                        : scalars_[static_cast<std::size_t>(CKind::i8) + 2 * rank + (is_unsigned ? 1 : 0)];
}

Type* Types::variant(Type* type, std::uint8_t qualifiers, std::uint32_t alignment) {
    Type* base =
        type->kind == Kind::array ? array_of(qualified(type->target, qualifiers), type->count) : type->plain;
    if (qualifiers == base->qualifiers && alignment == base->own_alignment) {
        return base;
    }
    const std::tuple key(base, qualifiers, alignment);
    if (const auto found = variants_.find(key); found != variants_.end()) {
        return found->second;
    }
    Type model = model_of(base->kind, base->own_storage, base->own_size, alignment, base->target);
    model.qualifiers = qualifiers;
    model.count = base->count;
    model.name = base->name;
    model.plain = base->plain;
    model.record = base->record;
    return variants_.emplace(key, add(model)).first->second;
}

Type* Types::qualified(Type* type, std::uint8_t qualifiers) {
    if ((qualifiers & ~type->qualifiers) == 0 || type->kind == Kind::function ||
        type->kind == Kind::reference) {
        return type;
    }
    return variant(type, type->qualifiers | qualifiers, type->own_alignment);
}

Type* Types::aligned(Type* type, std::uint32_t alignment) {
    return type->kind == Kind::function ? type : variant(type, type->qualifiers, alignment);
}

Type* Types::pointer_to(Type* target, std::uint32_t size) {
    if (size == 8 && target->pointer != nullptr) {
        return target->pointer;
    }
    if (target->kind == Kind::reference) {
        fail("invalid C type: a pointer to a reference");
    }
    Type* type =
        intern({Kind::pointer, target, size, 0}, model_of(Kind::pointer, CKind::pointer, size, size, target));
    return size == 8 ? target->pointer = type : type;
}

Type* Types::reference_to(Type* target) {
    if (target->reference == nullptr) {
        if (target->kind == Kind::reference || target->kind == Kind::nothing) {
            fail("invalid C type: a reference to '{}'", describe(target));
        }
        target->reference = add(model_of(Kind::reference, CKind::pointer, 8, 8, target));
    }
    return target->reference;
}

Type* Types::array_of(Type* element, std::int64_t count) {
    const std::int64_t step = element->size();
    if (step == unknown || element->is_variable() || element->kind == Kind::reference) {
        fail("invalid C type: an array of '{}', whose size is unknown", describe(element));
    }
    if (count > max_size || count * step > max_size) {
        fail("size of C type is unknown or too large: the limit is {} bytes", max_size);
    }
    Type model = model_of(Kind::array, CKind::block, count < 0 ? unknown : count * step, element->alignment(),
                          element);
    model.count = count;
    model.qualifiers = element->qualifiers;
    model.plain = element->plain != element ? array_of(element->plain, count) : nullptr;
    // A struct whose declaration failed can come back with another layout.
    return intern({Kind::array, element, count, (step << 16) + element->alignment()}, model);
}

Type* Types::complex_of(Type* part) {
    const bool converts = part->kind == Kind::floating;
    Type model =
        model_of(converts ? Kind::complex : Kind::opaque, CKind::block, 2 * part->size(), part->size(), part);
    model.count = 2;
    model.name = !converts ? "complex long double" : part->size() == 4 ? "complex float" : "complex";
    return intern({Kind::complex, part, 0, 0}, model);
}

Type* Types::vector_of(Type* lane, std::int64_t size) {
    if ((lane->kind != Kind::integer && lane->kind != Kind::floating) || size < lane->size() ||
        size > max_alignment || !std::has_single_bit(static_cast<std::uint64_t>(size))) {
        fail("invalid C type: a vector of '{}' with {} bytes", describe(lane), size);
    }
    Type model = model_of(Kind::vector, CKind::block, size, std::min<std::int64_t>(size, 16), lane->plain);
    model.count = size / lane->size();
    return qualified(intern({Kind::vector, lane->plain, size, 0}, model), lane->qualifiers);
}

Type* Types::function_returning(Type* result, Prototype prototype) {
    if (result->kind == Kind::function || result->kind == Kind::array) {
        fail("invalid C type: a function that returns '{}'", describe(result));
    }
    const auto entry = functions_.try_emplace({result, std::move(prototype)}).first;
    if (entry->second == nullptr) {
        Type model = model_of(Kind::function, CKind::none, unknown, 1, result);
        model.prototype = &entry->first.second;
        entry->second = add(model);
    }
    return entry->second;
}

Type* Types::new_record(std::string_view keyword, std::string_view tag) {
    Type* type =
        add(model_of(keyword == "enum" ? Kind::enumeration : Kind::record, CKind::block, unknown, 0));
    type->record = &records_.emplace_back();
    type->record->name = fmt::format("{} {}", keyword, tag.empty() ? std::to_string(types_.size()) : tag);
    type->record->is_union = keyword == "union";
    return type;
}

std::string describe(const Type* type) {
    std::string declarator;
    for (;; type = type->target) {
        const bool needs_brackets = declarator.starts_with('*') || declarator.starts_with('&');
        if (type->kind == Kind::pointer) {
            std::string words = qualifier_words(type) + (type->own_size == 4 ? "__ptr32 " : "");
            if (!words.empty() && declarator.empty()) {
                words.pop_back();
            }
            declarator.insert(0, "*" + words);
        } else if (type->kind == Kind::reference) {
            declarator.insert(0, 1, '&');
        } else if (type->kind == Kind::array || type->kind == Kind::function) {
            declarator = needs_brackets ? fmt::format("({})", declarator) : declarator;
            declarator += type->kind == Kind::function ? "()"
                          : type->count == variable    ? "[?]"
                          : type->count == unknown     ? "[]"
                                                       : fmt::format("[{}]", type->count);
        } else {
            break;
        }
    }
    const std::string base = type->kind == Kind::vector ? fmt::format("{} __attribute__((vector_size({})))",
                                                                      type->target->name, type->size())
                             : type->record != nullptr  ? type->record->name
                                                        : type->name;
    return fmt::format("{}{}{}{}", qualifier_words(type), base, declarator.empty() ? "" : " ", declarator);
}

std::int64_t variable_size(const Type* type, std::int64_t count) {
    const Type* array = type->kind == Kind::record ? type->record->fields.back().type : type;
    if (count < 0 || count > max_size) {
        return unknown;
    }
    const std::int64_t size = (array != type ? type->size() : 0) + count * array->target->size();
    return size <= max_size ? size : unknown;
}

} // namespace uthunk::ffi
