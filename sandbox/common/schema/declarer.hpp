// Writes the built-in content into a schema.
//
// A type is a kind (`Int`, `Str`), a kind with arguments (`Array<Int>`, `Byte<ENetRole>`,
// `Enum<ESearchDir,Byte>`, `Class<Actor>`, `Opaque<ItsProperty>`), an object pointer (`Actor*`) or a struct's
// name. A signature reads `Str Text, out Int Count -> Bool`, where a parameter may be marked `const`, `in`
// (const T&), `out` or `ref`.
#pragma once

#include "common/schema/schema.hpp"

namespace sandbox {

// Returns the text before the separator, and leaves what follows it.
std::string_view take_until(std::string_view& text, std::string_view separator);

// What it refers to is still a short name, not a path.
PropertySpec parse_type(std::string_view type, std::string_view name);

class Declarer {
public:
    explicit Declarer(Schema& schema) : schema_(schema) {}

    // Later types go into this package, and later members and functions into the latest type.
    void package(const std::string& path);
    void
    reopen(std::string_view type); // Makes it the latest type, and opens its package. Takes a package too.
    Entry& add_class(std::string_view name, std::string_view super, int size = automatic);
    Entry& add_struct(std::string_view name, int size, int alignment, std::uint32_t flags,
                      std::string_view super = {});
    Entry& add_enum(std::string_view name, EnumForm form, const std::vector<Enumerator>& enumerators);
    // The names, with spaces between them, count from 0.
    Entry& add_counted_enum(std::string_view name, EnumForm form, std::string_view names);

    PropertySpec& member(std::string_view declaration, int offset = automatic, std::uint64_t flags = 0);
    void members(std::string_view declarations, std::uint64_t flags = 0); // With ", " between them.
    void bit_field(std::string_view name, int offset, int mask, std::uint64_t flags = 0);

    // A function with an exec function is native. HasOutParms follows from the signature.
    Entry& function(std::string_view name, std::uint32_t flags, std::string_view signature,
                    Code exec = nullptr);
    Entry& delegate_signature(std::string_view name, std::uint32_t flags, std::string_view signature);
    void locals(Entry& function, std::string_view declarations);

    // Replaces short type names with paths, so that types may be used before they are declared.
    void finish();

private:
    Entry& add(EntryType type, const Entry* outer, std::string_view name);
    [[nodiscard]] Entry& type_named(std::string_view name) const;
    void qualify(PropertySpec& property) const;

    Schema& schema_;
    Entry* package_ = nullptr;
    Entry* type_ = nullptr;
};

} // namespace sandbox
