// Finds metadata.engine_version by streaming, so that the cost does not depend on the dump's size.
#include "common/schema/dump.hpp"
#include "common/schema/dump_file.hpp"

#include <optional>
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

namespace sandbox {
namespace {

// RapidJSON's stream concept fixes the method names.
class TextStream {
public:
    using Ch = char;

    explicit TextStream(const std::string& path) : file_(path), rest_(file_.read()) {}

    [[nodiscard]] char Peek() const { return rest_.empty() ? '\0' : rest_.front(); }
    [[nodiscard]] std::size_t Tell() const { return position_; }
    char Take() {
        const char next = Peek();
        position_ += rest_.empty() ? 0U : 1U;
        rest_ = rest_.size() > 1 ? rest_.substr(1) : file_.read();
        return next;
    }

    // Only parsing in place writes to a stream.
    char* PutBegin() { return nullptr; }
    void Put(char /*character*/) {}
    std::size_t PutEnd(char* /*begin*/) { return 0; }

private:
    DumpFile file_;
    std::string_view rest_;
    std::size_t position_ = 0;
};

class VersionFinder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, VersionFinder> {
public:
    std::optional<std::int64_t> major;
    std::optional<std::int64_t> minor;

    bool StartObject() { return enter(); }
    bool StartArray() { return enter(); }
    bool EndObject(rapidjson::SizeType /*count*/) { return leave(); }
    bool EndArray(rapidjson::SizeType /*count*/) { return leave(); }
    bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
        if (depth_ <= 3) {
            keys_[depth_ - 1].assign(text, length);
        }
        return true;
    }
    bool Uint(unsigned value) { return number(value); }
    bool Int(int value) { return number(value); }

private:
    bool enter() {
        if (++depth_ <= 3) {
            keys_[depth_ - 1].clear();
        }
        return true;
    }
    bool leave() {
        --depth_;
        return true;
    }
    bool number(std::int64_t value) {
        if (depth_ == 3 && keys_[0] == "metadata" && keys_[1] == "engine_version") {
            if (keys_[2] == "major") {
                major = value;
            } else if (keys_[2] == "minor") {
                minor = value;
            }
        }
        return !major || !minor;
    }

    std::size_t depth_ = 0;
    std::string keys_[3];
};

} // namespace

Version read_dump_version(const std::string& file) {
    TextStream stream(file);
    VersionFinder finder;
    rapidjson::Reader reader;
    const rapidjson::ParseResult result = reader.Parse<rapidjson::kParseIterativeFlag>(stream, finder);
    if (finder.major && finder.minor) {
        return supported_version(*finder.major, *finder.minor);
    }
    if (result.IsError()) {
        reject_json(rapidjson::GetParseError_En(result.Code()), result.Offset(), stream.Peek() == '\0');
    }
    return read_dump(file).version;
}

} // namespace sandbox
