<Component Name="Sign" Namespace="Game" Description="Tür &quot;&quot;&quot; {{ x }} {% y %} # 日本 &#x202e; it's rt.Any">
    <ArchetypeProperty Type="string" Name="Words" Init="'say &quot;hi&quot;'" Suffix="\n" Description="Ends in a &quot;quote&quot;"/>
    <ArchetypeProperty Type="bytes" Name="Raw" Init="'é'" Description="Ends in a backslash \"/>
</Component>
