"""What the kit serves to an implementation while a Plan is played."""
