return ue.player().Pawn.Stance -- gone: Stance
