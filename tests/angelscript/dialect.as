// Constructors, references, accessors and conversions, as `uthunk test` runs them.

namespace Shop
{
    enum EHeld { None, Torch }

    struct FPurse
    {
        int Gold = 1;
        FString Owner = "nobody";
        FPurse(int InGold) { Gold = InGold; }
        FPurse& Add(int More) { Gold += More; return this; }
        int opCmp(FPurse Other) const { return Gold - Other.Gold; }
        bool opEquals(FPurse Other) const { return Gold == Other.Gold; }
    }
}

class UVault
{
    access Keeper = private, UWarden;
    access:Keeper int Code = 7;
    int Made;
    TArray<FString> Names;
    TMap<int, int> Counts;
    UVault() { Made = Code + 1; }
}

class UWarden { int Read(UVault Vault) { return Vault.Code; } }

class AHall : AActor { UPROPERTY(DefaultComponent) USceneComponent Root; int Marks; }

mixin FVector Widened (FLinearColor& Colour) { return FVector(Colour.R, Colour.G, Colour.B) * 2; }

int GetAnswer() property { return 42; }

TSubclassOf<AActor> NoClass() { return nullptr; }

void Test_Constructors(FUnitTest& T)
{
    Shop::FPurse Purse(5);
    Purse.Add(1).Add(2);
    T.AssertEquals("8 nobody 1 None", f"{Purse.Gold} {Purse.Owner} {Shop::FPurse().Gold} {Shop::EHeld::None :n}");
    TArray<Shop::FPurse> Purses;
    Purses.Add(Purse);
    Purse.Owner = "another";
    T.AssertTrue(Purses.Contains(Purse));
    Purses.Add(Shop::FPurse(9));
    Purses.Add(Shop::FPurse(3));
    Purses.Sort();
    T.AssertEquals("3 8 9", f"{Purses[0].Gold} {Purses[1].Gold} {Purses[2].Gold}");
    UVault Vault = NewObject(nullptr, UVault);
    T.AssertEquals("8 7 42", f"{Vault.Made} {NewObject(nullptr, UWarden).Read(Vault)} {Answer}");
}

void Test_ReferencesFollowTheirElement(FUnitTest& T)
{
    UVault Vault = NewObject(nullptr, UVault);
    Vault.Names.Add("first");
    Vault.Names.Add("second");
    FString& Second = Vault.Names[1];
    for (int Round = 0; Round < 100; ++Round) Vault.Names.Insert("filler", 0);
    Vault.Names.RemoveAt(0);
    Second += "!";
    T.AssertEquals("first second!", Vault.Names[99] + " " + Vault.Names[100]);
    Vault.Names.Empty();
    T.AssertEquals("second!", Second);

    int& Count = Vault.Counts.FindOrAdd(1);
    for (int Key = 2; Key < 100; ++Key) Vault.Counts.Add(Key, Key);
    Count = 11;
    for (auto& Pair : Vault.Counts) Pair.Value += 1;
    T.AssertEquals(12, Vault.Counts[1]);
    Vault.Counts.Remove(1);
    Vault.Counts.Add(500, 5);
    Count = 0;
    T.AssertEquals(5, Vault.Counts[500]);
}

void Test_AccessorsAndConversions(FUnitTest& T)
{
    AHall Hall = SpawnActor(AHall);
    Hall.ActorLocation = FVector(1, 2, 3);
    Hall.ActorLocation += FVector(1, 0, 0);
    Hall.SetActorLocation(Hall.ActorLocation * 2);
    T.AssertEquals(FVector(4, 4, 6), Hall.GetActorLocation());

    TWeakObjectPtr<AHall> Weak = Hall;
    AActor Strong = Weak;
    Weak.Marks = 3;
    T.AssertTrue(Strong == Hall && Weak == Hall && Weak != nullptr && Hall.Marks == 3);
    Weak = nullptr;
    T.AssertTrue(Weak == nullptr && NoClass() == nullptr);
    TSubclassOf<AActor> Wide = Hall.Class;
    UClass Plain = Wide;
    T.AssertTrue(Plain == AHall && Wide != nullptr);

    TMap<TObjectPtr<AActor>, int> ByActor;
    const AActor Fixed = Hall;
    ByActor.Add(Hall, 4);
    T.AssertEquals(4, ByActor[Fixed]);
    FLinearColor Colour(1, 2, 3);
    T.AssertEquals(FVector(2, 4, 6), Colour.Widened());
    T.AssertTrue("Crate" == "CRATE" && !FString("Crate").Equals("CRATE") && ensure(true));
}
