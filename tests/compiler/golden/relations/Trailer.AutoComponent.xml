<Component Name="Trailer" Namespace="Game"/>
