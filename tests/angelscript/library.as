// What scripts have without the engine's reflection, as `uthunk test` runs it.

enum EColour { Red, Green }

struct FPair
{
    int Left = 1;
    FString Right = "r";
}

class UCell
{
    UCell Next;
    int Stored;
    int GetDouble() const property { return 2 * Stored; }
    void SetDouble(int Value) property { Stored = Value / 2; }
}

void Append(FString& Text) { Text += "!"; }

void Test_Strings(FUnitTest& T)
{
    FString Text = "Hello" + ", é";
    T.AssertEquals(8, Text.Len());
    T.AssertTrue(Text.StartsWith("Hell") && Text.EndsWith("é") && Text.Contains("lo,") && !Text.IsEmpty());
    T.AssertEquals("He|l|é", Text.Left(2) + "|" + Text.Mid(2, 1) + "|" + Text.Right(1));
    T.AssertEquals("HEY", FString("hello").Replace("llo", "y").ToUpper());
    T.AssertTrue(n"Crate" == FName("CRATE") && n"Crate" != n"Box" && FName().IsNone());
    T.AssertEquals("Crate", n"Crate".ToString());
    T.AssertEquals("shown", FText::FromString("shown").ToString());
    for (int Round = 0; Round < 2; Round++)
    {
        FString Copy = "a";
        Append(Copy);
        T.AssertEquals("a!", Copy);
    }
}

void Test_Formats(FUnitTest& T)
{
    int Count = 255;
    UObject None;
    T.AssertEquals("{255} Count = 255", f"{{{Count}}} {Count =}");
    T.AssertEquals("00255 0xff 11111111", f"{Count :05d} {Count :#x} {Count :b}");
    T.AssertEquals("  255|255__|3.142", f"{Count :>5}|{Count :_<5}|{3.14159 :.3}");
    T.AssertEquals("Green true Box", f"{EColour::Green :n} {Count > 0} {FName(Box())}");
    T.AssertTrue(f"{None}".Len() > 0);
}

FString Box() { return "Box"; }

void Test_Arrays(FUnitTest& T)
{
    TArray<int> List;
    List.Add(3);
    List.AddUnique(3);
    List.Insert(1, 0);
    for (int& Item : List)
        Item *= 10;
    TArray<int> Copy = List;
    List.RemoveAt(0);
    T.AssertTrue(List.Num() == 1 && List.Contains(30) && !List.IsValidIndex(1));
    T.AssertTrue(Copy[0] == 10 && Copy.Last() == 30);
    Copy.Append(List);
    Copy.Remove(30);
    T.AssertEquals(1, Copy.Num());

    TArray<FPair> Pairs;
    Pairs.SetNum(1);
    Pairs[0].Right += "ight";
    for (int Round = 0; Round < 40; Round++)
        Pairs.Add(Pairs[0]);
    T.AssertEquals("1 right", f"{Pairs[40].Left} {Pairs[40].Right}");
}

void Test_MapsAndSets(FUnitTest& T)
{
    TMap<FString, int> Ages;
    TSet<FName> Names;
    for (int Index = 0; Index < 100; Index++)
    {
        Ages.Add(f"key{Index % 50}", Index);
        Names.Add(FName(f"Name{Index % 10}"));
    }
    Ages.Remove("key0");
    Ages.FindOrAdd("key1") += 1;
    int Age = 0;
    T.AssertTrue(Ages.Find("key1", Age) && !Ages.Contains("key0"));
    T.AssertEquals("49 52 99", f"{Ages.Num()} {Age} {Ages[FString(Key())]}");
    Names.Remove(n"Name3");
    T.AssertTrue(Names.Num() == 9 && Names.Contains(n"name4") && !Names.Contains(n"Name3"));
}

FString Key() { return "key49"; }

void Test_Vectors(FUnitTest& T)
{
    FVector Sum = (FVector(1, 2, 3) + FVector(5, 6, -3)) / 2;
    T.AssertTrue(Sum == FVector(3, 4, 0) && (Sum - Sum * 2).X == -3);
    T.AssertTrue(Sum.Size() == 5);
    T.AssertTrue((FRotator(1, 2, 3) + FRotator(0, 40, 0)).Yaw == 42);
}

void Test_Objects(FUnitTest& T)
{
    AActor Actor = SpawnActor(AActor, FVector(), FRotator());
    UCell Cell = NewObject(Actor, UCell);
    T.AssertNotNull(Cell);
    Cell.Next = NewObject(Cell, UCell);
    Cell.Next.Next = Cell;
    Cell.Next.Next.Double = 8;
    T.AssertTrue(Cell.Stored == 4 && Cell.Double == 8);
    T.AssertTrue(Cell.Next.Next == Cell.Next.Next.Next.Next && Cell.Next != Cell.Next.Next);
    T.AssertTrue(Cell.IsA(UCell) && !Cell.IsA(AActor) && Cell.GetClass() == UCell::StaticClass());
    T.AssertTrue(Cast<AActor>(Cell) == nullptr && f"{Cell.GetName()}".StartsWith("Cell"));
    TWeakObjectPtr<AActor> Weak = Actor;
    T.AssertTrue(IsValid(Actor) && Weak.Get() == Actor);
    Actor.DestroyActor();
    T.AssertTrue(!IsValid(Actor) && !Weak.IsValid());
}
