#include "mock_types.hpp"
#include "uthunk/error.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace uthunk::angelscript {
namespace {

using Texts = std::initializer_list<std::string_view>;

Module lower(const std::string& text, const Settings& settings = {}) {
    MockTypes engine;
    return preprocess({{"a.as", text}}, engine, settings);
}

std::string example(const std::string& name) {
    std::string text;
    std::getline(std::ifstream(SCRIPTS_DIR "/" + name), text, '\0');
    return text;
}

// In the descriptions and the numbered code.
void expect_output(const std::string& text, Texts parts, const Settings& settings = {}) {
    const Module module = lower(text, settings);
    const std::string output = to_string(module, module.sections[0]);
    for (const std::string_view part : parts) {
        EXPECT_NE(output.find(part), std::string::npos) << "no " << part << " in\n" << output;
    }
}

void expect_body(const std::string& body, std::string_view lowered) {
    expect_output("class A : AActor { int Hp; A Pal; TArray<int> Ns; void F(int P) { " + body + " } }",
                  {"int P) { " + std::string(lowered) + " }\n"});
}

void expect_error(const std::string& text, std::string_view start) {
    try {
        lower(text);
        ADD_FAILURE() << "no error, but expected: " << start;
    } catch (const Error& error) {
        std::string message = error.what();
        const std::size_t column = message.find(':', std::strlen("a.as:"));
        message.erase(column, message.find(": ") - column);
        EXPECT_EQ(message.substr(0, start.size() + 5), "a.as:" + std::string(start));
    }
}

std::string repeated(std::string_view part, std::size_t count) {
    std::string text;
    while (count-- > 0) {
        text += part;
    }
    return text;
}

TEST(Preprocessor, ConditionsFollowTheSettings) {
    const std::string text = "#if EDITOR // why\nint A;\n#if RELEASE\nint B;\n#endif\n#elif !TEST\nint C;\n"
                             "#else\nclass {\n#endif";
    EXPECT_EQ(lower(text).sections[0].code, "// why\n\n\n\n\n\nint C;\n\n\n\n");
    Settings editor;
    editor.flags["EDITOR"] = true;
    expect_output(text, {"2  int A;\n   4  int B;\n"}, editor);
}

TEST(Preprocessor, FilesUseEachOtherInAnyOrder) {
    MockTypes engine;
    const Module module = preprocess(
        {{"b.as", "import a; class B : A { default Hp = 1; }"}, {"a.as", "class A { int Hp; }"}}, engine);
    ASSERT_EQ(module.types.size(), 2U);
    EXPECT_EQ(module.types[0].name + module.types[0].parent + module.types[1].file, "AUObjectb.as");
    ASSERT_EQ(module.sections.size(), 2U);
    EXPECT_EQ(module.sections[0].file, "b.as");
    EXPECT_EQ(module.sections[0].code, " void B__Init0(B this) { this.Hp = 1; }\n"
                                       "namespace B { UClass StaticClass() { return __StaticType_B; } }\n");
}

TEST(Preprocessor, ListenersSeeChunksAndThenTheFinalText) {
    Settings settings;
    settings.on_process_chunks.emplace_back([](const std::string& file, std::vector<Chunk>& chunks) {
        std::string seen = file;
        for (const Chunk& chunk : chunks) {
            seen += " " + std::to_string(static_cast<int>(chunk.kind)) + chunk.type;
        }
        ASSERT_EQ(seen, "a.as 0 1A 2FS 3E 4FD 0");
        EXPECT_EQ(chunks[1].text, "\nclass A { int Hp; default Hp = 1; }");
        EXPECT_EQ(chunks[4].text, "");
        chunks[1].text.insert(chunks[1].text.size() - 1, "default Hp = 2;");
    });
    settings.on_post_process_code.emplace_back([](const std::string&, std::string& code) {
        EXPECT_NE(code.find("__Loop0"), std::string::npos);
        EXPECT_NE(code.find("StaticClass"), std::string::npos);
        code += "int Late;";
    });
    expect_output("void F() { for (int N : G()) {} }\nclass A { UPROPERTY() int Hp; default Hp = 1; } "
                  "struct FS {}; enum E {} delegate void FD();",
                  {"void A__Init1(A this) { this.Hp = 2; }", "4  int Late;"}, settings);
}

TEST(Preprocessor, DescribesEnumsAndStructs) {
    expect_output(
        "UENUM() enum E { A, B = -4, C UMETA(Hidden), D = 1 << 4 | 0x1, F = D, }\n"
        "USTRUCT() struct FS { int X = 1, Y; FVector V(1, 2, 3); int Sum() const { return X + Y; } }",
        {"enum E UENUM(), line 1\n  A = 0\n  B = -4\n  C = -3 UMETA(Hidden)\n  D = 17\n  F = 17\n",
         "struct FS USTRUCT(), line 2\n  property int X\n  property int Y\n  property FVector V\n",
         "void FS__Init0(FS& this) { this.X = 1; }", "{ this.V = FVector(1, 2, 3); }",
         "int FS__Sum(const FS& this) { return this.X + this.Y; }", "function int Sum() const, in"});
}

TEST(Preprocessor, MacrosBecomeDescriptions) {
    const std::string text = R"as(UCLASS(abstract, HideCategories = (Input, "A B")) class A {
        UPROPERTY(Category = "a, (b)") private TMap<FName, TArray<float>> M;
        UFUNCTION(BlueprintPure) protected float32 F(FVector V, FVector& W, int&out N, FName K = n"k") { }
        int GetX() const property { return X; } }
        namespace N { UFUNCTION() void G(FString S) {} })as";
    expect_output(text, {"UCLASS(Abstract, HideCategories = (Input, A B))",
                         "property private TMap<FName, TArray<double>> M UPROPERTY(Category = \"a, (b)\")",
                         "function protected float F(const FVector&in V, FVector& W, int&out N, ",
                         "int&out N, const FName&in K = __Name_0) UFUNCTION(BlueprintPure), in A__F",
                         "return this.X;", "function void G(const FString&in S) UFUNCTION(), in N::G"});
    const Module module = lower(text);
    EXPECT_EQ(to_string(module.types[0].functions[0].params[0].type), "const FVector&in");
    for (const char* word : {"UCLASS", "UPROPERTY", "UFUNCTION", "class", "protected", "property"}) {
        EXPECT_EQ(module.sections[0].code.find(word), std::string::npos) << word;
    }
}

TEST(Preprocessor, DelegatesBecomeTypes) {
    expect_output("delegate float FAsk(FVector At);\nevent void FTell();",
                  {"delegate FAsk, line 1\n  signature double(const FVector&in At)", "event FTell, line 2"});
}

TEST(Preprocessor, MembersGetThisUnlessHidden) {
    expect_body("Hp = P + Pal.Hp + N::Hp; DestroyActor();",
                "this.Hp = P + this.Pal.Hp + N::Hp; this.DestroyActor();");
    expect_body("{ Hp++; int X = 1, Hp = 2; Hp++; } Hp++;",
                "{ this.Hp++; int X = 1, Hp = 2; Hp++; } this.Hp++;");
    expect_body("for (int Hp = 0;;) if (P) Hp++; else Hp--; Hp++;",
                "for (int Hp = 0;;) if (P) Hp++; else Hp--; this.Hp++;");
    expect_body("G(Hp = Hp, Tags: 1); if (Hp = 1) return Hp;",
                "G(Hp = this.Hp, Tags: 1); if (this.Hp = 1) return this.Hp;");
    expect_body("TMap<int, A> Tags; Tags.Add(P < Hp, Hp > P ? Hp : 1);",
                "TMap<int, A> Tags; Tags.Add(P < this.Hp, this.Hp > P ? this.Hp : 1);");
}

TEST(Preprocessor, LowersExpressions) {
    expect_body("float X; float64 Y; float32 Z = 1.f; A O = nullptr;",
                "double X = 0; double Y = 0; float Z = 1.f; A O = null;");
    expect_body("G(Cast<A>(Owner), A, A::StaticClass(), TArray<A>());",
                "G(A::__Cast(this.Owner), A::__Class(), A::StaticClass(), TArray<A>());");
    expect_output("class A { void F() {} } class B : A {} class C : B { void F() override { Super::F(); } }",
                  {"void C__F(C this) { A__F(this); }"});
}

TEST(Preprocessor, LowersLiterals) {
    expect_body(R"(G(n"a", n"b", n"a");)", "G(__Name_0, __Name_1, __Name_0);");
    expect_body(R"(G(f"a {Hp}", f"{{\"}}", f"{Hp =}{P > 0 ? E::X : 1:>4}!");)",
                R"(G(("a " + Fmt(this.Hp)), ("{\"}"), )"
                R"(("Hp = " + Fmt(this.Hp) + "" + Fmt(P > 0 ? E::X : 1, ">4") + "!"));)");
}

TEST(Preprocessor, LowersRangeFor) {
    expect_body(
        "for (int Hp : Ns) G(Hp);",
        "{ auto& __Array0 = this.Ns; __Loop __Loop0; __Array0.__Begin(__Loop0); while (__Loop0.__Next()) "
        "{ int Hp = __Array0.__At(__Loop0.__Index); G(Hp); } }");
}

TEST(Preprocessor, LowersAssets) {
    expect_output("asset Big of UData { Size = 9; }\nasset Plain of UData;\nclass UData { int Size; }",
                  {"asset Big of UData, line 1\nasset Plain of UData, line 2",
                   "1  void __Asset_Big(UData this) { this.Size = 9; }\n   4"});
}

TEST(Preprocessor, LeavesCommentsAndStringsAlone) {
    const std::string text =
        "// UCLASS() class A {\n/* UPROPERTY( \n#if X */ FString S = \"UENUM() \\\" float {\" +\n"
        "\"\"\"\n#endif n\"é\" nullptr\n\"\"\" + '}';\n";
    EXPECT_EQ(lower(text).sections[0].code, text);
}

TEST(Preprocessor, TakesAnyLineEndAndLayout) {
    const std::string text = example("tank.as");
    for (const std::string_view line_end : {"\r\n", "\r"}) {
        std::string saved;
        for (const char& letter : text) {
            saved += letter == '\n' ? line_end : std::string_view(&letter, 1);
        }
        EXPECT_EQ(lower(saved).sections[0].code, lower(text).sections[0].code);
    }
    expect_output("UCLASS\n(\n)class\nA\n{UPROPERTY()int\nX\n=\n1;void\nF\n(\n)\n{X++;}};",
                  {"12  {this.X++;}\n"});
}

TEST(Preprocessor, ErrorsGiveTheFileAndLine) {
    expect_error("\n/* a\n", "2: this comment is never closed");
    expect_error("\nint A = \"a\n\";", "2: this string is not closed");
    expect_error("void F() {\n(]}", "2: this ']' does not close the '(' of line 2");
    expect_error("\n#if EDITOR\n", "2: this #if has no #endif");
    expect_error("\n#if EDITR\n#endif", "2: unknown condition 'EDITR'");
    expect_error("class A {}\nstruct A {}", "2: 'A' is already declared at a.as:1");
    expect_error("class A : B {}\nclass B : A {}", "1: 'A' derives from itself");
    expect_error("class A {\nUPROPERTY(Edit) int X; }", "2: UPROPERTY has no specifier 'Edit'");
    expect_error("class A {\nUPROPERTY() void F() {} }", "2: UPROPERTY does not fit 'F'");
    expect_error("class A {\nTArray<FVectr> X; }", "2: unknown type 'FVectr'");
    expect_error("class A {\nint out; }", "2: 'out' is reserved");
    expect_error("class A {\nA* X; }", "2: objects are references already");
    expect_error("class A { int X = 1\nUPROPERTY() int Y; }", "2: expected ';'");
    expect_error("struct S {\nUFUNCTION() void F() {} }", "2: a struct's method cannot be a UFUNCTION");
    expect_error("class A : AActor {\nvoid BeginPlay() {} }", "2: 'BeginPlay' is an event of 'AActor'");
    expect_error("class A {\nUFUNCTION(BlueprintOverride) void F() {} }", "2: 'UObject' has no event 'F'");
    expect_error("class A : AActor { void F() {\nSuper::BeginPlay(); } }",
                 "2: Super:: reaches script parents only");
    expect_error("\nevent int FE();", "2: an event cannot return a value");
    expect_error("\nAActor Boss;", "2: a global variable cannot hold an object");
    expect_error("void F() {\nG(f\"{A\"); }", "2: a format literal has a lone '{'");
}

TEST(Preprocessor, HasLimits) {
    const auto nested = [](std::size_t depth) {
        return "void F() " + repeated("{", depth) + repeated("}", depth);
    };
    EXPECT_EQ(lower(nested(max_nesting)).sections[0].code, nested(max_nesting) + "\n");
    expect_error(nested(max_nesting + 1), "1: brackets are nested deeper than the limit of 200");
    expect_error("void F() { for (;;) " + repeated("if (A) ", 300) + "; }",
                 "1: statements are nested deeper");
    expect_error(repeated("#if TEST\n", 300), "201: #if is nested deeper");
    expect_error(repeated("TArray<", 9), "1: templates are nested deeper than the limit of 8");
    expect_error("class " + repeated("A", 256) + " {}", "1: this name is longer than the limit of 255");
    expect_error(std::string(max_file_size + 1, ' '), "1: the file is larger than the limit of 4 MB");
}

TEST(Examples, Tank) {
    expect_output(example("tank.as"),
                  {"9      double ATank__Fill(ATank this, double Poured) { this.Litres += Poured; "
                   "return this.Litres; }",
                   "14      void AOverflowTank__Init0(AOverflowTank this) { this.Litres = 20.0; }"});
}

TEST(Examples, Turnstile) {
    expect_output(example("turnstile.as"),
                  {"Arm UPROPERTY(DefaultComponent, Attach = \"Post\")", "overrides ReceiveBeginPlay",
                   "{ this.Arm.bHiddenInGame = true; }", "this.OnPassed.AddUFunction(this, __Name_0);",
                   "name __Name_0 = \"Announce\"",
                   "int FTakings__Charge(FTakings& this, int Fare) { this.Coins"});
}

TEST(Examples, Ability) {
    expect_output(example("ability.as"),
                  {"UGameplayAbility UCLASS(Abstract)",
                   "property float Distance UPROPERTY(EditDefaultsOnly, Meta = (",
                   "{ this.Distance = 600.f; }", "overrides K2_ActivateAbility", "this.EndAbility();"});
}

} // namespace
} // namespace uthunk::angelscript
