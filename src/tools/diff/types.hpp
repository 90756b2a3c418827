#pragma once

// A jmap dump, cut down to what a mod can depend on.

#include <filesystem>
#include <map>
#include <string>

namespace uthunk::diff {

// A member, a function or an enum's entry.
struct Part {
    const char* noun;
    std::string name;
    std::string declaration;
    std::string place; // a member's offset
};

// Keys are in lower case, because the engine keeps whichever spelling of a name it saw first.
struct Type {
    const char* noun = "package"; // which is what holds a delegate's signature
    std::string path;
    std::string parent;
    std::map<std::string, Part> parts; // by the noun and the name
};
using Types = std::map<std::string, Type>;

// The last name of a path.
std::string short_name(std::string_view path);

// Throws, naming the file, unless it is a dump. What an entry lacks is taken to be empty.
Types read_types(const std::filesystem::path& file);

} // namespace uthunk::diff
