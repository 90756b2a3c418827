#include "plan/lifetime.hpp"

#include "engine/arrays.hpp"
#include "plan/describe.hpp"

namespace uthunk::plan {
namespace {

void* find_copier(const Struct& type) {
    for (const auto& [property, owner] : type.copiers) {
        if (engine::exists(owner)) {
            return property;
        }
    }
    return nullptr;
}

void clear_fields(const Struct& type, std::byte* value) {
    for (const Field& field : type.fields) {
        if (field.type.convertible()) {
            reset(field.type, value + field.offset);
        }
    }
}

} // namespace

void initialize(const Type& type, std::byte* value) {
    if (!needs_construction(type)) {
        return;
    }
    type.property != nullptr ? engine::Property(type.property).initialize_zeroed(value)
                             : reflection_of(*type.structure).initialize_zeroed(value);
    const Type& single = type.kind == Kind::fixed_array ? *type.element : type;
    for (std::uint32_t offset = 0; single.kind == Kind::structure && offset < type.size;
         offset += single.size) {
        clear_fields(*single.structure, value + offset);
    }
}

void destroy(const Type& type, std::byte* value) {
    if (type.kind == Kind::string || (type.kind == Kind::array && type.element->plain)) {
        engine::free_array(value);
    } else if (!type.plain) {
        type.property != nullptr ? engine::Property(type.property).destroy(value)
                                 : reflection_of(*type.structure).destroy(value);
    }
}

void reset(const Type& type, std::byte* value) {
    if (type.kind == Kind::boolean) {
        write_bool(type, value, false);
        return;
    }
    destroy(type, value);
    std::memset(value, 0, type.size);
    initialize(type, value);
}

void copy(const Type& type, std::byte* to, const std::byte* from) {
    if (type.kind == Kind::boolean) {
        write_bool(type, to, read_bool(type, from));
    } else if (type.plain) {
        std::memmove(to, from, type.size);
    } else if (void* property = type.property != nullptr ? type.property : find_copier(*type.structure)) {
        engine::Property(property).copy(to, from, type.count);
    } else {
        for (const Field& field : type.structure->fields) {
            copy(field.type, to + field.offset, from + field.offset);
        }
    }
}

void initialize_params(const Function& function, std::byte* block) {
    if (function.needs_construction) {
        for_each_param(function, [&](const Field& field) { initialize(field.type, block + field.offset); });
    }
}

void destroy_params(const Function& function, std::byte* block) {
    if (function.owns_memory) {
        for_each_param(function, [&](const Field& field) { destroy(field.type, block + field.offset); });
    }
}

void initialize_locals(const Function& function, std::byte* block) {
    // Script expects what the constructor gives, such as a transform's unit scale, even of plain data.
    for (const Field& local : function.locals) {
        engine::Property(local.type.property).initialize_zeroed(block + local.offset);
    }
}

void destroy_locals(const Function& function, std::byte* block) {
    for (const Field& local : function.locals) {
        destroy(local.type, block + local.offset);
    }
}

} // namespace uthunk::plan
